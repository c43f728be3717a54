import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import type { Access } from './access.js';
import { createServer } from './server.js';

const answer = toNodeHandler(createMcpHandler(({ authInfo }) => createServer(authInfo?.extra?.access as Access)));

/**
 * Streamable HTTP with no MCP sessions: any process can answer any request, and each request is authenticated.
 * `body` is the request's JSON, which the caller has read within its own limit.
 */
export function serveMcpOverHttp(
  access: Access,
  request: IncomingMessage,
  response: ServerResponse,
  body: unknown,
): Promise<void> {
  const auth = { token: '', clientId: '', scopes: [], extra: { access } };
  return answer(Object.assign(request, { auth }), response, body);
}
