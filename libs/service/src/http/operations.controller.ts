import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Readiness } from '#api';
import { openApiDocument } from '../openapi/document.js';
import { Service } from '../service.js';

@Controller()
export class OperationsController {
  private document: object | undefined;

  constructor(@Inject(Service) private readonly service: Service) {}

  @Get('healthz')
  health(): { status: 'ok' } {
    return { status: 'ok' };
  }

  @Get('readyz')
  async readiness(@Res({ passthrough: true }) reply: FastifyReply): Promise<Readiness> {
    const results = await Promise.all(
      [...this.service.checks].map(async ([name, check]) => [name, (await check()) ?? 'ok'] as const),
    );
    const ready = results.every(([, result]) => result === 'ok');
    if (!ready) reply.code(503).header('retry-after', 1);
    return { ready, checks: Object.fromEntries(results) };
  }

  @Get('metrics')
  async metrics(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const { metrics, runtime } = this.service;
    const text = await metrics.text(await runtime.gauges().catch(() => undefined));
    reply.type(metrics.registry.contentType);
    return text;
  }

  @Get('openapi.json')
  openApi(): object {
    return (this.document ??= openApiDocument());
  }
}
