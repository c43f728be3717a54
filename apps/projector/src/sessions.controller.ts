import { Controller, Get, Param } from '@nestjs/common';
import type { EventPage, EventQuery, Queries, SessionPage, SessionQuery, Statistics } from '#api';
import type { View } from '#engine';
import { Api, TypedQuery } from '#service';

@Controller('v1')
export class SessionsController {
  @Get('sessions')
  list(@Api() api: Queries, @TypedQuery() query: SessionQuery): Promise<SessionPage> {
    return api.listSessions(query);
  }

  @Get('sessions/:id')
  get(@Api() api: Queries, @Param('id') id: string): Promise<View> {
    return api.getSession(id);
  }

  @Get('sessions/:id/events')
  events(@Api() api: Queries, @Param('id') id: string, @TypedQuery() query: EventQuery): Promise<EventPage> {
    return api.getEvents(id, query);
  }

  @Get('statistics/:key')
  statistics(@Api() api: Queries, @Param('key') key: string): Promise<Statistics> {
    return api.statistics(key);
  }
}
