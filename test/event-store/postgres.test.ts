import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import pg from 'pg';
import { openEventStore, StoreUnavailable, type EventStore } from '#event-store';
import { startPostgres } from '../../tools/services/postgres.js';
import { freshStore, queryPostgres } from '../support/stores.js';
import { appendAll, chain, newStream, readLog, recordAfter, START } from './records.js';

let url: string;
let cleanUps: (() => unknown)[];

beforeEach(async () => {
  const fresh = await freshStore('postgres');
  url = fresh.options.databaseUrl!;
  cleanUps = [fresh.close];
});

afterEach(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

async function open(databaseUrl = url): Promise<EventStore> {
  const store = await openEventStore({ dataDir: 'unused', databaseUrl });
  cleanUps.push(() => store.close());
  return store;
}

test('the appends of one turn share one transaction', async () => {
  const store = await open();
  await Promise.all(Array.from({ length: 64 }, () => store.append(newStream(), recordAfter(START))));
  expect(await queryPostgres(url, 'SELECT count(*)::int FROM storylines_records GROUP BY xmin::text')).toEqual([
    { count: 64 },
  ]);
});

test('a follower cannot pass a record that commits late', async () => {
  const store = await open();
  const slow = new pg.Client(url);
  await slow.connect();
  cleanUps.push(() => slow.end());
  const { hash, body } = recordAfter(START);
  await slow.query('BEGIN');
  await slow.query('SELECT storylines_append($1, $2, $3, $4)', [['session-late'], [1], [hash], [body]]);

  const appending = store.append('session-next', recordAfter(START));
  const blocked = 'SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))';
  while ((await slow.query(blocked)).rowCount === 0) await sleep(5);
  expect((await readLog(store)).records).toEqual([]);
  await slow.query('COMMIT');
  await appending;
  expect((await readLog(store)).records.map(({ stream }) => stream)).toEqual(['session-late', 'session-next']);
});

test('racing appends have one winner even where transactions are serializable by default', async () => {
  await queryPostgres(
    url,
    `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_isolation = serializable`,
  );
  const stores = [await open(), await open()];
  for (const record of chain(20)) {
    const won = await Promise.all(stores.map((store) => store.append('session-1', record)));
    expect(won.sort()).toEqual([false, true]);
  }
});

test('a crash of the server loses nothing acknowledged, even with synchronous_commit off, and the store recovers', async () => {
  const server = await startPostgres();
  cleanUps.push(() => server.remove());
  await queryPostgres(server.url, 'ALTER DATABASE postgres SET synchronous_commit = off');
  const store = await open(server.url);
  const records = chain(21);
  await appendAll(store, 'session-1', records.slice(0, 20));
  const waiting = store.waitForAppend('20', new AbortController().signal).catch((error) => error);

  await server.stop();
  expect(await waiting).toBeInstanceOf(StoreUnavailable);
  await expect(store.append('session-1', records[20])).rejects.toThrow(StoreUnavailable);
  await expect(store.read('session-1', 0, 1)).rejects.toThrow(StoreUnavailable);
  await expect(store.readAll('', 1)).rejects.toThrow(StoreUnavailable);

  await server.start();
  expect(await store.append('session-1', records[20])).toBe(true);
  expect(await store.read('session-1', 0, 100)).toEqual(records);
});

test('a server that never answers, or a malformed URL, gives an error without the password', async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
  cleanUps.push(() => silent.close());
  await once(silent, 'listening');
  for (const port of [(silent.address() as AddressInfo).port, 'port']) {
    const error = await open(`postgres://user:hunter2@127.0.0.1:${port}/db`).catch((error) => error);
    expect(error).toBeInstanceOf(StoreUnavailable);
    expect(inspect(error)).not.toContain('hunter2');
  }
});

test('a newer format is refused', async () => {
  await open();
  await queryPostgres(url, 'UPDATE storylines_formats SET version = 2');
  await expect(open()).rejects.toThrow(/event store in PostgreSQL has format version 2.*Upgrade Storylines/);
});

test('a database that cannot hold every script is refused', async () => {
  const name = `${new URL(url).pathname.slice(1)}_latin`;
  await queryPostgres(url, `CREATE DATABASE ${name} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`);
  cleanUps.push(() => queryPostgres(url, `DROP DATABASE ${name} WITH (FORCE)`));
  await expect(open(new URL(name, url).href)).rejects.toThrow(/encoding LATIN1.*ENCODING 'UTF8'/);
});
