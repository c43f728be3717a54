import { Body, Controller, Get, HttpCode, Inject, Param, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type {
  Audit,
  Erasure,
  ErasureRequest,
  ExportQuery,
  Moment,
  Rebuilt,
  Timeline,
  Verification,
  VerifyQuery,
} from '#api';
import type { View } from '#engine';
import { Api, Streams, TypedQuery } from '#service';

async function* jsonLines(values: AsyncIterable<object>): AsyncGenerator<string> {
  for await (const value of values) yield `${JSON.stringify(value)}\n`;
}

@Controller('v1')
export class AuditController {
  constructor(@Inject(Streams) private readonly streams: Streams) {}

  @Get('sessions/:id/replay')
  replay(@Api() api: Audit, @Param('id') id: string, @TypedQuery() moment: Moment): Promise<View> {
    return api.replay(id, moment);
  }

  @Get('sessions/:id/timeline')
  timeline(@Api() api: Audit, @Param('id') id: string): Promise<Timeline> {
    return api.timeline(id);
  }

  @Get('sessions/:id/verify')
  verify(@Api() api: Audit, @Param('id') id: string, @TypedQuery() query: VerifyQuery): Promise<Verification> {
    return api.verify(id, query);
  }

  @Get('sessions/:id/export')
  export(
    @Api() api: Audit,
    @Param('id') id: string,
    @TypedQuery() query: ExportQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const [type, extension] = query.format === 'csv' ? ['text/csv', 'csv'] : ['application/jsonl', 'jsonl'];
    const headers = {
      'content-type': `${type}; charset=utf-8`,
      'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(id)}.${extension}`,
    };
    return this.streams.send(reply, { headers, pieces: () => api.export(id, query) });
  }

  @Get('verifications')
  verifyAll(@Api() api: Audit, @Res() reply: FastifyReply): Promise<void> {
    const headers = { 'content-type': 'application/x-ndjson' };
    return this.streams.send(reply, { headers, pieces: () => jsonLines(api.verifyAll()) });
  }

  @Post('erasures')
  @HttpCode(200)
  erase(@Api() api: Audit, @Body() request: ErasureRequest): Promise<Erasure> {
    return api.erase(request);
  }

  @Post('rebuilds')
  @HttpCode(200)
  rebuild(@Api() api: Audit): Promise<Rebuilt> {
    return api.rebuild();
  }
}
