import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { createClient, Unavailable } from '#client';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { startService, type TestService } from '../support/service.js';
import { freshStore } from '../support/stores.js';
import { until } from '../support/until.js';
import { call, enter, finishBranches, refusalOf, start } from './calls.js';

let service: TestService;
beforeAll(async () => {
  service = await startService();
  await publish(service.client);
});
afterAll(() => service.stop());

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function gateway(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const never = () => new AbortController().signal;

test('a command whose answer is lost is sent again, and happens once', async () => {
  let tries = 0;
  const url = await gateway(async (request, response) => {
    const { text } = await call(service.url, 'POST /v1/commands', { raw: Buffer.concat(await request.toArray()) });
    if (++tries === 1) response.destroy();
    else if (tries === 2) response.writeHead(502).end('<h1>Bad gateway</h1>');
    else response.end(text);
  });
  const answer = await createClient({ url }).send({ type: 'StartSession', storyline: 'visa', subject: 'lost' });
  expect({ tries, duplicate: answer.duplicate }).toEqual({ tries: 3, duplicate: true });
  await until(async () => (await service.client.status()).lag_ms === 0);
  expect((await service.client.listSessions({ subject: 'lost' })).sessions).toHaveLength(1);
});

test('retries are bounded, and making a key is never repeated', async () => {
  let tries = 0;
  const url = await gateway((_, response) => void (tries++, response.writeHead(503).end()));
  const client = createClient({ url, retries: 2 });
  await expect(client.send(start('x'))).rejects.toBeInstanceOf(Unavailable);
  expect(tries).toBe(3);
  await expect(client.createKey({ name: 'k', roles: ['admin'] })).rejects.toBeInstanceOf(Unavailable);
  expect(tries).toBe(4);
});

test('a service that never answers is given up on', async () => {
  const client = createClient({ url: await gateway(() => undefined), retries: 0, timeoutMs: 50 });
  await expect(client.getSession('x')).rejects.toBeInstanceOf(Unavailable);
});

test('what JSON or a URL would change is refused', async () => {
  const { client } = service;
  for (const id of ['', '.', '..', 'a/events', '\ud800']) {
    expect((await refusalOf(client.getEvents(id))).code).toBe('invalid_request');
  }
  expect((await refusalOf(client.send({ ...start('nan'), data: { total: NaN } }))).detail).toContain('total');
});

test('an export that is cut short is an error', async () => {
  const url = await gateway((_, response) => response.write('{}\n', () => response.destroy()));
  await expect(collect(createClient({ url }).export('x'))).rejects.toBeInstanceOf(Unavailable);
});

test('a stream resumes from Last-Event-ID, marks its end, and is then 204', async () => {
  await service.client.send(start('sse'));
  await service.client.send({ type: 'CancelSession', session_id: 'sse' });
  const from = (seq: number) =>
    call(service.url, 'GET /v1/sessions/sse/stream?after=1', { headers: { 'last-event-id': `${seq}` } });
  const { text, headers } = await from(5);
  expect(headers['content-type']).toBe('text/event-stream');
  expect(text).toMatch(/^:\n\nid: 6\ndata: {.*"SessionCancelled".*}\n\nevent: end\ndata: {}\n\n$/);
  expect((await from(6)).status).toBe(204);
  expect(await collect(service.client.watch('sse', 6, never()))).toEqual([]);
});

test('watch ends quietly when its signal aborts', async () => {
  await service.client.send(start('aborted'));
  const stop = new AbortController();
  const types = [];
  for await (const { type } of service.client.watch('aborted', 1, stop.signal)) {
    types.push(type);
    setTimeout(() => stop.abort());
  }
  expect(types).toEqual(['ForkOpened']);
});

test('watch gives each event once across a restart of the service', async () => {
  const store = await freshStore('sqlite');
  const first = await startService({ store });
  cleanUps.push(store.close, first.stop);
  await publish(first.client);
  await first.client.send(start('s'));
  const seen: number[] = [];
  const watching = (async () => {
    for await (const { seq } of createClient({ url: first.url, retries: 10 }).watch('s', 0, never())) seen.push(seq);
  })();
  await until(() => seen.length === 2);
  await first.stop();
  const second = await startService({ store, env: { PORT: new URL(first.url).port } });
  cleanUps.push(second.stop);
  await refusalOf(createClient({ url: second.url }).send(enter('s', 'nowhere')));
  await finishBranches(createClient({ url: second.url }), 's');
  await watching;
  expect(seen).toEqual((await second.client.getEvents('s')).events.map(({ seq }) => seq));
});
