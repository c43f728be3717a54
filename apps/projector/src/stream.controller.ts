import { Controller, Get, Headers, Inject, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { numberFrom, type Queries, StreamQuerySchema } from '#api';
import { parse, type SessionEvent } from '#engine';
import { Api, Streams, TypedQuery } from '#service';

const HEARTBEAT = ':\n\n';
const HEADERS = { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' };

/** The `end` event tells a session that is over from a connection that dropped. */
async function* serverSent(events: AsyncIterable<SessionEvent>, signal: AbortSignal): AsyncGenerator<string> {
  yield HEARTBEAT;
  for await (const event of events) yield `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`;
  if (!signal.aborted) yield 'event: end\ndata: {}\n\n';
}

@Controller('v1')
export class StreamController {
  constructor(@Inject(Streams) private readonly streams: Streams) {}

  @Get('sessions/:id/stream')
  async watch(
    @Api() api: Queries,
    @Param('id') id: string,
    @TypedQuery() query: object,
    @Headers('last-event-id') lastEventId: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const asked = parse(StreamQuerySchema, query);
    const { after = 0 } = lastEventId ? parse(StreamQuerySchema, { after: numberFrom(lastEventId) }) : asked;
    const { status, seq } = await api.getSession(id);
    // Only 204 stops an EventSource from connecting again.
    if (status !== 'active' && after >= seq) return void reply.code(204).send();
    await this.streams.send(reply, {
      headers: HEADERS,
      heartbeat: HEARTBEAT,
      pieces: (signal) => serverSent(api.watch(id, after, signal), signal),
    });
  }
}
