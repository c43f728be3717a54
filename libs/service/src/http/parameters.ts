import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { numberFrom } from '#api';

const NUMBERS = ['after', 'limit', 'seq', 'version'];

function requestOf(context: ExecutionContext): FastifyRequest {
  return context.switchToHttp().getRequest<FastifyRequest>();
}

/** `Storylines`, as the request's caller. It checks input and access itself. */
export const Api = createParamDecorator((_: unknown, context) => requestOf(context).api);

/** The query string, with its numbers as numbers. */
export const TypedQuery = createParamDecorator((_: unknown, context) =>
  Object.fromEntries(
    Object.entries(requestOf(context).query as Record<string, unknown>).map(([name, value]) => [
      name,
      NUMBERS.includes(name) ? numberFrom(value) : value,
    ]),
  ),
);
