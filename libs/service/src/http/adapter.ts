import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Refusal } from '#engine';
import type { Service } from '../service.js';
import { answerClientError, type ProblemFilter } from './problem-filter.js';

const REQUEST_TIMEOUT_MS = 30_000;
/** Room for the longest branch address in a query. */
const HEADER_BYTES = 32_768;
const utf8 = new TextDecoder('utf-8', { fatal: true });

function readJson(body: Buffer): unknown {
  try {
    return body.length === 0 ? undefined : JSON.parse(utf8.decode(body));
  } catch (error) {
    const { name, message } = error as Error;
    const fault = name === 'SyntaxError' ? `is not JSON: ${message}` : 'is not UTF-8 text. Encode it as UTF-8';
    throw new Refusal('invalid_request', `The body ${fault}.`);
  }
}

/** Nest sets its error handler last, so the routes miss it if any module awaits a Fastify plugin. Ours is set first. */
class Adapter extends FastifyAdapter {
  override setErrorHandler(): ReturnType<FastifyAdapter['setErrorHandler']> {
    return this.instance;
  }
}

export function createAdapter({ config, log }: Service, problems: ProblemFilter): FastifyAdapter {
  const answerError = (error: unknown, _request: unknown, reply: FastifyReply): void => problems.send(error, reply);
  const adapter = new Adapter({
    skipMiddie: true,
    return503OnClosing: false,
    requestTimeout: REQUEST_TIMEOUT_MS,
    http: { maxHeaderSize: HEADER_BYTES },
    // An id that is too long is refused by the schema that knows why.
    routerOptions: { maxParamLength: HEADER_BYTES },
    frameworkErrors: answerError,
    clientErrorHandler: answerClientError,
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  fastify.server.maxConnections = config.STORYLINES_MAX_CONNECTIONS;
  fastify.setErrorHandler(answerError);
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, body: Buffer, done) => {
    let value: unknown;
    try {
      value = readJson(body);
    } catch (error) {
      return done(error as Error);
    }
    done(null, value);
  });
  if (log.isLevelEnabled('debug')) {
    // The route, not the URL: ids and filters can name people.
    fastify.addHook('onResponse', ({ method, routeOptions }, { statusCode, elapsedTime }, done) => {
      log.debug({ method, route: routeOptions.url, status: statusCode, duration_ms: elapsedTime }, 'Answered');
      done();
    });
  }
  return adapter;
}
