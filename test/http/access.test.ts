import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { createClient } from '#client';
import { VISA_GRAPH } from '../support/cases.js';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { spawnService, startService, type TestService } from '../support/service.js';
import { until } from '../support/until.js';
import { ADMIN_KEY, call, enter, expectProblem, refusalOf, start } from './calls.js';

const READERS = ['driver', 'auditor'];
const ROLES = ['author', 'driver', 'auditor', 'admin', 'officer'];
const storyline = { agent_name: 'Visa', key: 'visa', name: 'visa', graph: VISA_GRAPH };

/** Each route, the roles besides admin that open it, and a body that succeeds. */
const ROUTES: [string, string[], unknown?][] = [
  ['POST /v1/storylines', ['author'], storyline],
  ['POST /v1/validations', ['author'], { key: 'visa' }],
  ['POST /v1/storylines/:key/publish', ['author']],
  ['GET /v1/storylines', ['author', ...READERS]],
  ['GET /v1/storylines/:key', ['author', ...READERS]],
  ['POST /v1/commands', ['driver'], { type: 'StartSession', storyline: 'visa' }],
  ['GET /v1/sessions', READERS],
  ['GET /v1/sessions/:id', READERS],
  ['GET /v1/sessions/:id/events', READERS],
  ['GET /v1/sessions/:id/stream', READERS],
  ['GET /v1/statistics/:key', READERS],
  ['GET /v1/sessions/:id/replay', READERS],
  ['GET /v1/sessions/:id/timeline', READERS],
  ['GET /v1/sessions/:id/verify', ['auditor']],
  ['GET /v1/sessions/:id/export', ['auditor']],
  ['GET /v1/verifications', ['auditor']],
  ['POST /v1/erasures', [], { subject: 'nobody' }],
  ['POST /v1/rebuilds', []],
  ['POST /v1/keys', [], { name: 'made', roles: ['driver'] }],
  ['GET /v1/keys', []],
  ['DELETE /v1/keys/:name', []],
  ['GET /v1/status', ROLES],
  ['GET /metrics', ROLES],
];

const filled = (route: string) => route.replace(':key', 'visa').replace(':id', 'ended').replace(':name', 'spare');

describe('with keys', () => {
  let service: Awaited<ReturnType<typeof startService>>;
  const secrets: Record<string, string> = {};
  beforeAll(async () => {
    service = await startService({ env: { STORYLINES_ADMIN_KEY: ADMIN_KEY, LOG_LEVEL: 'debug' } });
    const { client } = service;
    await publish(client);
    await client.send(start('ended'));
    await client.send({ type: 'CancelSession', session_id: 'ended' });
    for (const role of ROLES) secrets[role] = (await client.createKey({ name: `the-${role}`, roles: [role] })).secret;
    secrets.other = (await client.createKey({ name: 'other', roles: ['admin'], agent_name: 'Loans' })).secret;
    await client.createKey({ name: 'spare', roles: ['driver'] });
  });
  afterAll(() => service.stop());

  test('this table holds every route of the API', () => {
    const served = service.running.routes.filter(({ method, url }) => method !== 'HEAD' && /^\/(v1|metrics)/.test(url));
    expect(served.map(({ method, url }) => `${method} ${url}`).sort()).toEqual(ROUTES.map(([route]) => route).sort());
  });

  test.each(ROUTES)('%s is open to admin and %j', async (...[route, allowed, body]) => {
    for (const key of [undefined, 'not-a-key']) {
      const answer = await call(service.url, filled(route), { body, key });
      expectProblem(answer, 401, 'unauthenticated');
      expect(answer.headers['www-authenticate']).toBe('Bearer');
    }
    for (const role of ROLES) {
      const { status } = await call(service.url, filled(route), { body, key: secrets[role] });
      const opens = role === 'admin' || allowed.includes(role);
      expect({ role, status: status < 300 ? 'open' : status }).toEqual({ role, status: opens ? 'open' : 403 });
    }
  });

  test.each(ROUTES.filter(([route]) => !/status|metrics/.test(route)))(
    "%s shows and changes nothing for another agent's key",
    async (...[route, , body]) => {
      await until(async () => (await service.client.status()).lag_ms === 0);
      const { status, text } = await call(service.url, filled(route), { body, key: secrets.other });
      if (status >= 300) expect([403, 404, 409]).toContain(status);
      else expect(text).toMatch(/^$|^{"(storylines|sessions|erased)":\[\]/);
    },
  );

  test('no spelling of a path gets around the key', async () => {
    for (const path of ['/%761/keys', '/v1/%6beys', '/v1/keys?x=/healthz', '/%6detrics']) {
      expectProblem(await call(service.url, `GET ${path}`), 401, 'unauthenticated');
    }
  });

  test('a request with no key is refused before its body is sent', async () => {
    const headers = { 'content-type': 'application/json', 'content-length': 1000 };
    const unsent = request(`${service.url}/v1/commands`, { method: 'POST', headers });
    unsent.flushHeaders();
    const [response] = await once(unsent, 'response');
    expect(response.statusCode).toBe(401);
    unsent.destroy();
  });

  test('health and the OpenAPI document need no key, under any host name', async () => {
    for (const path of ['/healthz', '/readyz', '/openapi.json']) {
      expect((await call(service.url, `GET ${path}`, { headers: { host: 'storylines.example' } })).status).toBe(200);
    }
  });

  test("the actor is the key's name, and the caller's own is kept as a claim", async () => {
    const driver = createClient({ url: service.url, key: secrets.driver });
    const { events } = await driver.send({ ...start('claimed'), actor: 'the consul' });
    expect(events[0]).toMatchObject({ actor: 'the-driver', actor_verified: true, claimed_actor: 'the consul' });
    expect(await driver.status()).toMatchObject({ name: 'the-driver', roles: ['driver'], keys: true, judge: false });
  });

  test('logs hold no secrets, ids or session data, even at debug', async () => {
    const { client, url } = service;
    await client.send({ ...start('MARKER'), subject: 'MARKER', data: { passport: 'MARKER' }, reason: 'MARKER' });
    await refusalOf(client.send({ type: 'SubmitInput', session_id: 'MARKER', text: 'MARKER' }));
    await client.listSessions({ subject: 'MARKER' });
    await call(url, 'POST /v1/commands', { raw: '{"MARKER', key: ADMIN_KEY });
    await call(url, 'GET /v1/sessions/MARKER', { key: 'MARKER' });
    await call(url, 'GET /MARKER');
    const error = Object.assign(new SyntaxError('"MARKER" is not JSON'), { row: 'MARKER' });
    service.running.service.log.error({ err: error }, 'A fault');
    expect(service.output()).toContain('"route":"/v1/sessions/:id"');
    expect(service.output()).toContain('SyntaxError');
    for (const secret of ['MARKER', ADMIN_KEY, ...Object.values(secrets)])
      expect(service.output()).not.toContain(secret);
  });

  test('a revoked key stops working in another process, and its stream ends', async () => {
    const other = await spawnService({ store: service.store });
    try {
      const { secret } = await service.client.createKey({ name: 'leaver', roles: ['driver'] });
      const leaver = createClient({ url: other.url, key: secret });
      await leaver.send(start('watched'));
      const stream = leaver.watch('watched', 1, new AbortController().signal)[Symbol.asyncIterator]();
      expect((await stream.next()).value.type).toBe('ForkOpened');
      await service.client.revokeKey('leaver');
      await service.client.send(enter('watched', 'bank'));
      expect((await refusalOf(leaver.send(enter('watched', 'invite')))).code).toBe('unauthenticated');
      expect((await refusalOf(stream.next())).code).toBe('unauthenticated');
    } finally {
      await other.stop();
    }
  });
});

describe('with no keys', () => {
  let service: TestService;
  beforeAll(async () => void (service = await startService({ env: { STORYLINES_ALLOWED_HOSTS: 'Dev.example' } })));
  afterAll(() => service.stop());

  test.each<[Record<string, string>, number]>([
    [{ host: 'localhost:7700', origin: 'http://localhost:7700' }, 200],
    [{ host: '[::1]:7700' }, 200],
    [{ host: 'dev.example', origin: 'https://dev.example' }, 200],
    [{ host: 'rebound.example:7700' }, 403],
    [{ host: 'localhost.rebound.example' }, 403],
    [{ host: '127.0.0.1.rebound.example' }, 403],
    [{ origin: 'https://site.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
  ])('%j gets %i', async (headers, status) => {
    for (const route of ['GET /v1/sessions', 'POST /v1/rebuilds', 'GET /metrics', 'GET /openapi.json']) {
      expect((await call(service.url, route, { headers })).status).toBe(status);
    }
  });

  test('the first key ends open access, and with it an idle stream', async () => {
    await publish(service.client);
    await service.client.send(start('open'));
    const ended = refusalOf(collect(createClient({ url: service.url }).watch('open', 2, new AbortController().signal)));
    await until(async () => (await call(service.url, 'GET /metrics')).text.includes('storylines_http_streams 1'));
    await service.client.createKey({ name: 'first', roles: ['admin'] });
    expectProblem(await call(service.url, 'GET /v1/sessions'), 401, 'unauthenticated');
    expect((await ended).code).toBe('unauthenticated');
  });
});
