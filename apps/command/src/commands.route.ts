import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import type { CommandInput } from '#engine';

const MINIMAL = /(^|,)\s*return\s*=\s*"?minimal"?\s*($|[,;])/i;

interface CommandRequest {
  Body: CommandInput;
  Headers: { prefer?: string; traceparent?: string };
}

/** The hot path goes straight on Fastify, which spares it the chain of promises that Nest puts around a controller. */
@Injectable()
export class CommandsRoute implements OnModuleInit {
  constructor(@Inject(HttpAdapterHost) private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    fastify.post<CommandRequest>('/v1/commands', ({ api, body, headers: { prefer, traceparent } }) =>
      api.send(body, { minimal: prefer !== undefined && MINIMAL.test(prefer), traceparent }),
    );
  }
}
