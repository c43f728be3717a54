import { Controller, Get, Inject, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Status } from '#api';
import { Service } from '#service';

@Controller('v1/status')
export class StatusController {
  constructor(@Inject(Service) private readonly service: Service) {}

  @Get()
  async status(@Req() { caller }: FastifyRequest): Promise<Status> {
    const { runtime, config } = this.service;
    return {
      lag_ms: await runtime.services.projector.lagMs(),
      name: caller.name ?? null,
      roles: [...caller.roles],
      agent_name: caller.agentName,
      keys: !caller.unrestricted,
      judge: config.JUDGE_MODEL !== undefined,
    };
  }
}
