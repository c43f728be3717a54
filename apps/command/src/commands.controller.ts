import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Accepted } from '#api';
import type { CommandInput } from '#engine';

const MINIMAL = /(^|,)\s*return\s*=\s*"?minimal"?\s*($|[,;])/i;

interface CommandRequest {
  Body: CommandInput;
  Headers: { prefer?: string; traceparent?: string };
}

@Controller('v1/commands')
export class CommandsController {
  /** The hot path: one parameter, and no pipe, guard or interceptor. */
  @Post()
  @HttpCode(200)
  send(@Req() { api, body, headers }: FastifyRequest<CommandRequest>): Promise<Accepted> {
    const { prefer, traceparent } = headers;
    return api.send(body, { minimal: prefer !== undefined && MINIMAL.test(prefer), traceparent });
  }
}
