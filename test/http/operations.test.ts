import { once } from 'node:events';
import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { publish } from '../support/publish.js';
import { runCli, spawnService, startService } from '../support/service.js';
import { freshStore, queryPostgres } from '../support/stores.js';
import { until } from '../support/until.js';
import { call, enter, expectProblem, finishBranches, refusalOf, start } from './calls.js';

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function kept<T extends { stop(): unknown } | { close(): unknown }>(starting: Promise<T>) {
  const it = await starting;
  cleanUps.push(() => ('stop' in it ? it.stop() : it.close()));
  return it;
}

async function failsToServe(data: string, words: RegExp, { args = ['--port', '0'], ...options }: any = {}) {
  const { code, stdout, stderr } = await runCli(['serve', '--data', data, ...args], options);
  expect(stderr).toMatch(/^storylines: [^\n]+\n$/);
  expect(stderr).toMatch(words);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
}

test('metrics count commands by outcome, and joins; requests are not logged', async () => {
  const { client, url, output } = await kept(startService());
  await publish(client);
  const logged = output();
  for (let times = 0; times < 2; times++) await client.send({ ...start('s'), command_id: 'c' });
  await refusalOf(client.send(enter('s', 'nowhere')));
  await call(url, 'GET /metrics');
  await finishBranches(client, 's');
  await until(async () => (await client.status()).lag_ms === 0);
  expect((await call(url, 'GET /metrics')).text.split('\n')).toEqual(
    expect.arrayContaining([
      'storylines_commands_total{type="StartSession",status="accepted",code=""} 1',
      'storylines_commands_total{type="StartSession",status="duplicate",code=""} 1',
      'storylines_commands_total{type="EnterBranch",status="refused",code="branch_not_found"} 1',
      'storylines_commands_total{type="TakeExit",status="accepted",code=""} 3',
      'storylines_command_duration_seconds_count 9',
      'storylines_joins_total 1',
      'storylines_http_problems_total{status="422",code="branch_not_found"} 1',
      'storylines_projector_lag_seconds 0',
      'storylines_overdue_timers 0',
      'storylines_queued_commands 0',
    ]),
  );
  expect(output()).toBe(logged);
});

test('while the store is away the service is alive, not ready, and answers 503', async () => {
  const { client, url, store } = await kept(startService({ store: 'postgres' }));
  await publish(client);
  const name = new URL(store.env.DATABASE_URL!).pathname.slice(1);
  const sql = (text: string) => queryPostgres(process.env.TEST_DATABASE_URL!, text);
  await sql(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await sql(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`);
  const answer = await call(url, 'POST /v1/commands', { body: start('s') });
  expectProblem(answer, 503, 'unavailable');
  expect(answer.headers['retry-after']).toBe('1');
  expect(await call(url, 'GET /readyz')).toMatchObject({ status: 503, json: { checks: { store: 'unavailable' } } });
  expect((await call(url, 'GET /healthz')).status).toBe(200);
  await sql(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await until(async () => (await call(url, 'GET /readyz')).status === 200);
  expect((await client.send(start('s'))).duplicate).toBe(false);
});

test.each(['SIGTERM', 'SIGINT'] as const)('%s ends streams, finishes an accepted request and exits', async (signal) => {
  const service = await kept(spawnService({ env: { STORYLINES_SHUTDOWN_MS: '600000' } }));
  await publish(service.client);
  await service.client.send(start('s'));
  const body = JSON.stringify(enter('s', 'bank'));
  const headers = { 'content-type': 'application/json', 'content-length': body.length, expect: '100-continue' };
  const accepted = request(`${service.url}/v1/commands`, { method: 'POST', headers });
  await once(accepted, 'continue');
  const stream = await fetch(`${service.url}/v1/sessions/s/stream`);
  const exited = service.kill(signal);
  expect(await stream.text()).not.toContain('event: end');
  const [response] = await once(accepted.end(body), 'response');
  expect(JSON.parse((await response.toArray()).join('')).events[0].type).toBe('BranchEntered');
  expect(await exited).toBe(0);
});

test('a port in use is one clear line', async () => {
  const { url, store } = await kept(startService());
  const { port } = new URL(url);
  await failsToServe(store.options.dataDir, new RegExp(`Port ${port} .* in use.*--port`), { args: ['--port', port] });
});

test('with no keys it refuses to listen beyond loopback', async () => {
  const { dataDir } = (await kept(freshStore('sqlite'))).options;
  await failsToServe(dataDir, /only on loopback.*STORYLINES_ADMIN_KEY/, { env: { HOST: '0.0.0.0' } });
});

test('a damaged data folder is one clear line', async () => {
  const { dataDir } = (await kept(freshStore('sqlite'))).options;
  writeFileSync(join(dataDir, 'events.db'), 'not a database '.repeat(1000));
  await failsToServe(dataDir, /events\.db is damaged.*backup/);
});

test('a read-only data folder is one clear line', async () => {
  const store = await kept(freshStore('sqlite'));
  await (await startService({ store })).stop();
  const { dataDir } = store.options;
  for (const file of readdirSync(dataDir)) chmodSync(join(dataDir, file), 0o400);
  chmodSync(dataDir, 0o500);
  cleanUps.push(() => chmodSync(dataDir, 0o700));
  // Root writes anywhere, unless it gives that up.
  const wrapper = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
  await failsToServe(dataDir, /cannot be written.*write access/, { wrapper });
});

test('a full disk is 503 with the cause, and loses nothing that was acknowledged', async () => {
  const store = await kept(freshStore('sqlite'));
  const full = await kept(spawnService({ store, wrapper: ['sh', '-c', 'ulimit -f 4000; exec "$@"', 'sh'] }));
  await publish(full.client);
  const send = (n: number) =>
    call(full.url, 'POST /v1/commands', { body: { ...start(`s${n}`), reason: 'x'.repeat(100_000) } });
  let acknowledged = 0;
  let answer;
  while ((answer = await send(acknowledged)).status === 200) acknowledged++;
  expectProblem(answer, 503, 'unavailable', 'disk is full');
  await full.stop();

  const { client } = await kept(startService({ store }));
  expect(acknowledged).toBeGreaterThan(0);
  for (let n = 0; n < acknowledged; n++) expect((await client.verify(`s${n}`)).ok).toBe(true);
  expect((await client.send(start(`s${acknowledged}`))).status).toBe('accepted');
});
