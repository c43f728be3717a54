import type { Socket } from 'node:net';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Service } from '../service.js';
import { problem, PROBLEM_TYPE, problemOf } from './problem.js';

const OUTAGE_LOG_MS = 10_000;

/** Turns every error into a problem document. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  private quietUntil = 0;

  constructor(private readonly service: Service) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const cause = error instanceof HttpException ? { statusCode: error.getStatus() } : error;
    this.send(cause, host.switchToHttp().getResponse<FastifyReply>());
  }

  send(error: unknown, reply: FastifyReply): void {
    const { log, metrics } = this.service;
    const { bodyLimit, url: route } = reply.request.routeOptions;
    const body = problemOf(error, bodyLimit);
    const { status, code } = body;
    metrics.problems.inc({ status, code });
    if (status === 500) log.error({ err: error, route, detail: body.detail }, 'A request failed');
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    if (status === 429 || status === 503) {
      reply.header('retry-after', 1);
      if (performance.now() >= this.quietUntil) {
        this.quietUntil = performance.now() + OUTAGE_LOG_MS;
        log.warn({ code, fault: body.detail }, 'Requests are being turned away');
      }
    }
    // A sender of a large body loses the answer if the connection closes under it. Node discards the rest instead.
    if (status === 413) reply.removeHeader('connection');
    if (!reply.sent) void reply.code(status).type(PROBLEM_TYPE).send(body);
  }
}

/** For bytes that Node's parser could not make a request of. */
export function answerClientError({ code }: { code?: string }, socket: Socket): void {
  const body =
    code === 'HPE_HEADER_OVERFLOW'
      ? problem(431, 'limit_exceeded', 'The URL and the headers are too long. Shorten them.')
      : code === 'ERR_HTTP_REQUEST_TIMEOUT'
        ? problem(408, 'invalid_request', 'The request took too long to arrive. Send it again.')
        : problem(400, 'invalid_request', 'This is not a well-formed HTTP/1.1 request.');
  const text = JSON.stringify(body);
  const headers = `Content-Type: ${PROBLEM_TYPE}\r\nContent-Length: ${text.length}\r\nConnection: close`;
  if (socket.writable) socket.write(`HTTP/1.1 ${body.status} ${body.title}\r\n${headers}\r\n\r\n${text}`);
  socket.destroy();
}
