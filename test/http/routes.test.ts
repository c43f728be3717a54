import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { VISA_GRAPH } from '../support/cases.js';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { startService } from '../support/service.js';
import { until } from '../support/until.js';
import { call, enter, expectProblem, finishBranches, start } from './calls.js';

let service: Awaited<ReturnType<typeof startService>>;
beforeAll(async () => {
  service = await startService();
  await publish(service.client);
});
afterAll(() => service.stop());

const send = (body: unknown, headers = {}) => call(service.url, 'POST /v1/commands', { body, headers });

test('the OpenAPI document holds exactly the routes that are served, and every reference resolves', async () => {
  const { json, text } = await call(service.url, 'GET /openapi.json');
  const documented = Object.entries<object>(json.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/{(\w+)}/g, ':$1')}`),
  );
  const served = service.running.routes
    .filter(({ method, url }) => method !== 'HEAD' && /^\/(v1\/|healthz|readyz|metrics|openapi)/.test(url))
    .map(({ method, url }) => `${method} ${url}`);
  expect(documented.sort()).toEqual(served.sort());
  const references = new Set([...text.matchAll(/"\$ref":"([^"]+)"/g)].map(([, reference]) => reference));
  expect(references).toEqual(new Set(Object.keys(json.components.schemas).map((it) => `#/components/schemas/${it}`)));
});

test('a new version is 201 and the same content again 200; any version can be read and published', async () => {
  const body = { agent_name: 'Visa', key: 'виза', name: 'One', graph: VISA_GRAPH };
  expect(await call(service.url, 'POST /v1/storylines', { body })).toMatchObject({ status: 201, json: { version: 1 } });
  expect(await call(service.url, 'POST /v1/storylines', { body })).toMatchObject({ status: 200, json: { version: 1 } });
  await service.client.createStoryline({ ...body, name: 'Two' });
  const path = `/v1/storylines/${encodeURIComponent('виза')}`;
  expect((await call(service.url, `POST ${path}/publish`)).json).toMatchObject({ version: 2, status: 'published' });
  expect((await call(service.url, `POST ${path}/publish`, { raw: '' })).json).toMatchObject({ version: 2 });
  expect((await call(service.url, `GET ${path}?version=1`)).json).toMatchObject({ version: 1, status: 'draft' });
});

test('Prefer: return=minimal leaves the session out', async () => {
  expect((await send(start('full'))).json).toMatchObject({ status: 'accepted', session: { status: 'active' } });
  const { json } = await send(start('minimal'), { prefer: 'wait=5, return=minimal' });
  expect(json.status).toBe('accepted');
  expect(json).not.toHaveProperty('session');
});

test('a refusal carries the session, and says when it is a duplicate', async () => {
  await send(start('refused'));
  const command = { ...enter('refused', 'nowhere'), command_id: 'c1' };
  const first = await send(command);
  expectProblem(first, 422, 'branch_not_found', 'passport');
  expect(first.json).toMatchObject({ duplicate: false, command_id: 'c1', session: { session_id: 'refused' } });
  expect((await send(command)).json).toMatchObject({ code: 'branch_not_found', duplicate: true });
});

test('trace context reaches the events, and a malformed one is dropped', async () => {
  const traceparent = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
  await service.client.send(start('traced'), { traceparent });
  await send(enter('traced', 'bank'), { traceparent: 'nonsense' });
  const { events } = await service.client.getEvents('traced');
  expect(events.map((event) => event.traceparent)).toEqual([traceparent, traceparent, undefined]);
});

test('the longest id in another script can be fetched', async () => {
  const id = `a:b@${'語'.repeat(196)}`;
  await service.client.send(start(id));
  expect((await service.client.getSession(id)).session_id).toBe(id);
});

test('lists take filters and pages; a subject of digits stays text', async () => {
  const { client } = service;
  for (const id of ['l1', 'l2', 'l3']) await client.send({ ...start(id), subject: '007' });
  await finishBranches(client, 'l2');
  await until(async () => (await client.status()).lag_ms === 0);
  const query = { subject: '007', waiting_on: 'bank', version: 1, limit: 1 };
  const first = await client.listSessions(query);
  const second = await client.listSessions({ ...query, cursor: first.next_cursor });
  expect([...first.sessions, ...second.sessions].map((it) => it.session_id)).toEqual(['l3', 'l1']);
  expect((await client.statistics('visa')).sessions.completed).toBe(1);
});

test('an auditor replays, verifies and exports a session, and an admin erases it and rebuilds', async () => {
  const { client, url } = service;
  await client.send(start('audit'));
  await finishBranches(client, 'audit');
  expect(await client.replay('audit', { seq: 2 })).toMatchObject({ seq: 2, status: 'active' });
  expect((await client.timeline('audit')).branches).toHaveLength(3);
  const { seq, hash } = await client.verify('audit');
  expect((await client.verify('audit', { expect: `${seq}:${hash}` })).ok).toBe(true);
  expect((await client.verify('audit', { expect: `${seq + 1}:${hash}` })).ok).toBe(false);
  expect(await collect(client.verifyAll())).toContainEqual(expect.objectContaining({ session_id: 'audit', ok: true }));
  expect((await collect(client.export('audit'))).join('')).toContain('JoinFired');
  expect((await call(url, 'GET /v1/sessions/audit/export?format=csv')).headers).toMatchObject({
    'content-type': 'text/csv; charset=utf-8',
    'content-disposition': "attachment; filename*=UTF-8''audit.csv",
    'x-content-type-options': 'nosniff',
  });
  expect(await client.erase({ session_id: 'audit' })).toEqual({ erased: ['audit'] });
  expect((await client.rebuild()).events).toBeGreaterThan(0);
  expect((await client.getSession('audit')).status).toBe('erased');
});

test.each<[string, string, object, number, string, string]>([
  ['malformed JSON', 'POST /v1/commands', { raw: '{"type":' }, 400, 'invalid_request', 'not JSON'],
  ['no body', 'POST /v1/commands', {}, 400, 'invalid_request', 'missing'],
  ['a list', 'POST /v1/commands', { body: [] }, 400, 'invalid_request', 'must be an object'],
  ['null', 'POST /v1/storylines', { body: null }, 400, 'invalid_request', 'must be an object'],
  ['Latin-1', 'POST /v1/commands', { raw: Buffer.from('{"a":"é"}', 'latin1') }, 400, 'invalid_request', 'UTF-8'],
  [
    'a misspelt field',
    'POST /v1/commands',
    { body: { ...start('x'), subjct: 'a' } },
    400,
    'invalid_request',
    '"subject"',
  ],
  [
    'a prototype',
    'POST /v1/commands',
    { raw: '{"type":"SetData","session_id":"x","data":{"__proto__":{}}}' },
    400,
    'invalid_request',
    'reserved',
  ],
  [
    'endless nesting',
    'POST /v1/commands',
    { raw: `{"type":"SetData","session_id":"x","data":{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}}` },
    400,
    'invalid_request',
    'nested',
  ],
  [
    'plain text',
    'POST /v1/commands',
    { body: start('x'), headers: { 'content-type': 'text/plain' } },
    415,
    'invalid_request',
    'application/json',
  ],
  ['an unknown route', 'POST /v1/nothing', { body: {} }, 404, 'not_found', '/openapi.json'],
  ['an empty id', 'GET /v1/sessions//events', {}, 404, 'not_found', '/openapi.json'],
  ['a wrong method', 'PUT /v1/commands', {}, 405, 'invalid_request', 'takes POST'],
  ['a bad URL', 'GET /v1/sessions/%E0%A4%A', {}, 400, 'invalid_request', 'Percent-encode'],
  ['a long URL', `GET /v1/sessions/${'a'.repeat(40_000)}`, {}, 431, 'limit_exceeded', 'too long'],
  ['a long id', `GET /v1/sessions/${'a'.repeat(201)}`, {}, 400, 'invalid_request', '200'],
  ['an unknown session', 'GET /v1/sessions/x', {}, 404, 'session_not_found', '"x"'],
  ['its stream', 'GET /v1/sessions/x/stream', {}, 404, 'session_not_found', '"x"'],
  ['its export', 'GET /v1/sessions/x/export', {}, 404, 'session_not_found', '"x"'],
  ['an unknown filter', 'GET /v1/sessions?waiting=bank', {}, 400, 'invalid_request', 'waiting_on'],
  ['a word for a number', 'GET /v1/sessions?limit=ten', {}, 400, 'invalid_request', 'limit must be'],
  ['a filter given twice', 'GET /v1/sessions?node=a&node=b', {}, 400, 'invalid_request', 'node must be'],
])('%s gets a problem that names the cause', async (_, route, options, status, code, words) => {
  expectProblem(await call(service.url, route, options), status, code, words);
});

test('a body with a byte order mark and a charset reads as any other', async () => {
  const raw = `\uFEFF${JSON.stringify({ ...start('bom'), subject: 'Zoë' })}`;
  const headers = { 'content-type': 'application/json; charset=UTF-8' };
  expect((await call(service.url, 'POST /v1/commands', { raw, headers })).json.session.subject).toBe('Zoë');
});
