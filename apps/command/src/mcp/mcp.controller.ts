import { Controller, Inject, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { parse, Refusal, SessionId } from '#engine';
import type { Access } from '#mcp';
import { can } from '#runtime';
import { Service } from '#service';

const PinSchema = z.object({ session_id: SessionId.optional() });

/** The mode is part of the path, where a typing mistake gives a 404 and never more access. */
@Controller('mcp')
export class McpController {
  /** Loaded by the first request, so that a service that no agent uses does not pay for the SDK. */
  private mcp: Promise<typeof import('#mcp')> | undefined;

  constructor(@Inject(Service) private readonly service: Service) {}

  @Post()
  full(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.serve(request, reply, undefined);
  }

  @Post(['driving', 'driving/:session_id'])
  driving(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.serve(request, reply, { sessionId: parse(PinSchema, request.params).session_id });
  }

  private async serve(request: FastifyRequest, reply: FastifyReply, driving: Access['driving']): Promise<void> {
    if (request.url.includes('?')) {
      const cure = 'Use /mcp, /mcp/driving or /mcp/driving/SESSION_ID, and send a key in the Authorization header.';
      throw new Refusal('invalid_request', `MCP takes no query. ${cure}`);
    }
    const access: Access = {
      storylines: request.api,
      can: (permission) => can(request.caller, permission),
      driving,
      onError: (err) => this.service.log.error({ err }, 'An MCP tool failed'),
    };
    const { serveMcpOverHttp } = await (this.mcp ??= import('#mcp'));
    await serveMcpOverHttp(access, request.raw, reply.raw, request.body ?? null);
  }
}
