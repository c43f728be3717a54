import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, type Server } from '@modelcontextprotocol/server';
import type { Access } from './access.js';
import { createServer } from './server.js';

/** `body` is the request's JSON, which the caller has read within its own limit. */
type HttpHandler = (access: Access, request: IncomingMessage, response: ServerResponse, body: unknown) => Promise<void>;

/** Streamable HTTP with no MCP sessions: any process can answer any request, and each request is authenticated. */
export function createHttpHandler(serverFor: (access: Access) => Server): HttpHandler {
  const answer = toNodeHandler(createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.access as Access)));
  return (access, request, response, body) => {
    const auth = { token: '', clientId: '', scopes: [], extra: { access } };
    return answer(Object.assign(request, { auth }), response, body);
  };
}

export const serveMcpOverHttp = createHttpHandler(createServer);
