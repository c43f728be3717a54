import type { FastifyInstance, FastifyReply, FastifyRequest, onRequestHookHandler } from 'fastify';
import { type Storylines, Unavailable } from '#api';
import { quote } from '#engine';
import type { Caller } from '#runtime';
import type { Service } from '../service.js';
import { BodyBudget } from './body-budget.js';
import { OriginCheck } from './origin.js';
import { HttpRefusal } from './problem.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on every route that needs a key, before the body is read. */
    caller: Caller;
    /** The product, as that caller. */
    api: Storylines;
  }
}

/** The other routes (health, the OpenAPI document, the console's files) hold no data and are given no caller. */
const NEEDS_KEY = /^\/(v1|mcp|metrics)(\/|$)/;
const TAKES_STORYLINE = /^\/(v1\/storylines|v1\/validations|mcp)$/;

/** The limits count compact JSON. A body may be larger by its spacing and escapes. */
const SPACING = 2;

export interface Route {
  method: string;
  /** With parameters, such as /v1/sessions/:id. */
  url: string;
}

export function secretOf(request: FastifyRequest): string | undefined {
  const { authorization } = request.headers;
  return authorization && /^bearer +(\S+)$/i.exec(authorization)?.[1];
}

/** Decides, before a request's body is read, whether it may come in and who sent it. */
export class Gate {
  readonly routes: Route[] = [];
  private readonly origins: OriginCheck;
  private readonly budget: BodyBudget;

  constructor(private readonly service: Service) {
    this.origins = new OriginCheck(service.config.STORYLINES_ALLOWED_HOSTS);
    this.budget = new BodyBudget(service.config.STORYLINES_MAX_BYTES_IN_FLIGHT);
  }

  /** Access follows the route that matched, so no spelling of a URL gets around it. */
  guard(fastify: FastifyInstance): void {
    const { commandBytes, storylineBytes } = this.service.config.limits;
    fastify.decorateRequest('caller').decorateRequest('api');
    fastify.addHook('onRequest', (request, reply, done) => done(request.is404 ? this.noRoute(reply) : undefined));
    fastify.addHook('onRoute', (route) => {
      const { url } = route;
      for (const method of [route.method].flat()) this.routes.push({ method, url });
      route.bodyLimit = SPACING * Math.max(commandBytes, TAKES_STORYLINE.test(url) ? storylineBytes : 0);
      const hook = NEEDS_KEY.test(url) ? this.withKey(route.bodyLimit) : this.open;
      route.onRequest = [hook, ...[route.onRequest ?? []].flat()];
    });
  }

  private readonly open: onRequestHookHandler = (request, _reply, done) => {
    const refusal = this.origins.refusal(request.headers);
    if (!refusal) return done();
    this.service.runtime.keys.exist().then((exist) => done(exist ? undefined : refusal), done);
  };

  /** It makes no promise of its own, as every command passes through it. */
  private withKey(bodyLimit: number): onRequestHookHandler {
    const { runtime, closing } = this.service;
    const admit = (reply: FastifyReply, caller: Caller): Error | undefined => {
      const { request } = reply;
      request.caller = caller;
      request.api = runtime.as(caller);
      if (request.method === 'GET')
        reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff');
      return (caller.unrestricted && this.origins.refusal(request.headers)) || this.budget.reserve(reply, bodyLimit);
    };
    return (request, reply, done) => {
      if (closing.aborted) return done(new Unavailable('unavailable', 'The service is shutting down.'));
      const caller = runtime.keys.authenticate(secretOf(request));
      if ('then' in caller) caller.then((known) => done(admit(reply, known)), done);
      else done(admit(reply, caller));
    };
  }

  private noRoute(reply: FastifyReply): HttpRefusal {
    const { method, url } = reply.request;
    const [path = ''] = url.split('?');
    const parts = path.split('/');
    const fits = (pattern: string[]): boolean =>
      pattern.length === parts.length && pattern.every((part, at) => part === parts[at] || part.startsWith(':'));
    const allowed = this.routes.filter((route) => fits(route.url.split('/'))).map((route) => route.method);
    if (allowed.length === 0 || allowed.includes(method)) {
      return new HttpRefusal(404, 'not_found', `This service has no route ${quote(path)}. See /openapi.json.`);
    }
    reply.header('allow', allowed.join(', '));
    return new HttpRefusal(405, 'invalid_request', `${quote(path)} takes ${allowed.join(', ')}, not ${method}.`);
  }
}
