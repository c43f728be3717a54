import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { openEventStore, StoreUnavailable, type EventStore } from '#event-store';
import { startEventStoreServer, type EventStoreServer } from '../support/eventstore-server.js';
import { appendAll, chain, inStream, readLog, recordAfter, START } from './records.js';

// These tests look inside the server and make it fail, so they always use the stand-in.
let server: EventStoreServer;
let stores: EventStore[];

beforeEach(async () => {
  server = await startEventStoreServer();
  stores = [];
});

afterEach(async () => {
  await Promise.all(stores.map((store) => store.close()));
  await server.close();
});

async function open(eventStoreUrl = server.url): Promise<EventStore> {
  stores.push(await openEventStore({ dataDir: 'unused', eventStoreUrl }));
  return stores.at(-1)!;
}

const never = () => new AbortController().signal;

function appendForeign(stream: string, type: string, data: object) {
  const bytes = Buffer.from(JSON.stringify(data));
  const event = { id: randomUUID(), type, contentType: 'application/json', data: bytes, metadata: new Uint8Array() };
  server.log.append(stream, 'any', [event]);
}

const eventsOn = (stream: string) =>
  server.log
    .read(stream, 0, false, Infinity)!
    .map(({ type, data }) => [type, JSON.parse(Buffer.from(data).toString())]);

test('a record is its events under their own types, then a seal, in one append', async () => {
  const store = await open();
  const record = recordAfter(START, 'text', 2);
  server.calls = 0;
  await store.append('session-1', record);
  expect(server.calls).toBe(1);
  expect(eventsOn('storylines.session-1')).toEqual([
    ['BranchEntered', { index: 0, text: 'text' }],
    ['JoinFired', { index: 1, text: 'text' }],
    ['CommandRecorded', { revision: 1, hash: record.hash, body: { ...JSON.parse(record.body), events: 2 } }],
  ]);
});

test('the tail of a long stream is read without the rest of it', async () => {
  const writer = await open();
  const records = await appendAll(writer, 'session-1', chain(100));
  server.eventsSent = server.calls = 0;
  expect(await writer.read('session-1', 100, 10)).toEqual([]);
  expect([server.calls, server.eventsSent]).toEqual([1, 0]);
  expect(await (await open()).read('session-1', 98, 10)).toEqual(records.slice(98));
  expect(server.eventsSent).toBeLessThan(50);
});

test('the log leaves out the system, other applications and other namespaces', async () => {
  const [store, neighbour] = [await open(), await open(`${server.url.replace('esdb', 'kurrentdb')}&namespace=staging`)];
  appendForeign('$stats-node', '$statsCollected', {});
  appendForeign('catalog', 'CommandRecorded', {});
  await appendAll(neighbour, 'catalog', chain(3, 'staging'));
  const records = await appendAll(store, 'catalog', chain(2));
  expect((await readLog(store)).records).toEqual(inStream('catalog', records));
});

test('a follower passes a long run of foreign events once, and its checkpoints then stop', async () => {
  const store = await open();
  await appendAll(store, 'session-1', chain(1));
  for (let count = 0; count < 1_500; count++) appendForeign('orders', 'OrderPlaced', {});
  const { position } = await readLog(store);
  await store.saveCheckpoint('publisher', position);
  server.eventsSent = 0;
  expect(await store.readAll(position, 10)).toEqual({ records: [], position, atEnd: true });
  expect(server.eventsSent).toBeLessThan(1_000);
});

test('a scavenge keeps the last checkpoint only, and the log reads the same', async () => {
  const store = await open();
  const [secret] = await appendAll(store, 'session-1', [recordAfter(START, 'passport 123')]);
  const { position } = await readLog(store);
  const kept = await appendAll(store, 'session-1', [recordAfter(secret)]);
  await store.truncate('session-1', 2);
  for (const saved of ['', position]) await store.saveCheckpoint('publisher', saved);
  const holdsSecret = () => server.log.all.some(({ data }) => Buffer.from(data).includes('passport 123'));
  expect(holdsSecret()).toBe(true);
  expect((await readLog(await open())).records).toEqual(inStream('session-1', kept));

  server.log.scavenge();
  expect(holdsSecret()).toBe(false);
  expect(server.log.all.filter(({ type }) => type === 'CheckpointSaved')).toHaveLength(1);
  // The event at the checkpoint's position is gone, and the one after it must not be taken for it.
  expect((await readLog(store, await store.loadCheckpoint('publisher'))).records).toEqual(inStream('session-1', kept));
});

test('truncating keeps the access rules of a stream', async () => {
  const store = await open();
  await appendAll(store, 'session-1', chain(3));
  appendForeign('$$storylines.session-1', '$metadata', { $acl: { $r: 'auditors' } });
  await store.truncate('session-1', 3);
  expect(eventsOn('$$storylines.session-1').at(-1)).toEqual(['$metadata', { $acl: { $r: 'auditors' }, $tb: 3 }]);
});

test('an append whose answer was lost is there once, and is a conflict when repeated', async () => {
  const store = await open();
  const records = chain(2);
  server.fault = 'lost-answer';
  await expect(store.append('session-1', records[0])).rejects.toThrow(StoreUnavailable);
  server.fault = undefined;
  expect(await store.append('session-1', records[0])).toBe(false);
  expect(await store.append('session-1', records[1])).toBe(true);
  expect(await store.read('session-1', 0, 10)).toEqual(records);
});

test.each(['busy', 'silent'] as const)('a %s server is unavailable, never empty', async (fault) => {
  const store = await open(`${server.url}&defaultDeadline=1500`);
  server.fault = fault;
  const calls = [
    store.append('session-1', recordAfter(START)),
    store.read('session-1', 0, 10),
    store.readAll('', 10),
    store.loadCheckpoint('publisher'),
  ];
  await Promise.all(calls.map((call) => expect(call).rejects.toThrow(StoreUnavailable)));
  server.fault = undefined;
  expect(await store.append('session-1', recordAfter(START))).toBe(true);
});

test('the store outlives a restart of the server', async () => {
  const store = await open();
  const records = chain(2);
  await store.append('session-1', records[0]);
  const { position } = await readLog(store);
  const waiting = store.waitForAppend(position, never()).catch((error) => error);
  while (server.log.listeners.size === 0) await sleep(5);

  await server.close();
  expect(await waiting).toBeInstanceOf(StoreUnavailable);
  await expect(store.append('session-1', records[1])).rejects.toThrow(StoreUnavailable);
  await expect(store.read('session-1', 0, 10)).rejects.toThrow(StoreUnavailable);

  await server.reopen();
  while (!(await store.append('session-1', records[1]).catch(() => false))) await sleep(20);
  await store.waitForAppend(position, never());
  expect(await store.read('session-1', 0, 10)).toEqual(records);
});

test('a wait that has ended leaves no subscription behind', async () => {
  const store = await open();
  const aborted = new AbortController();
  const waits = [store.waitForAppend('', aborted.signal), store.waitForAppend('', never())];
  while (server.log.listeners.size < 2) await sleep(5);
  aborted.abort();
  await store.append('session-1', recordAfter(START));
  await Promise.all(waits);
  while (server.log.listeners.size > 0) await sleep(5);
  expect(server.log.listeners.size).toBe(0);
});

test('an append over the server’s limit names the setting to raise', async () => {
  const store = await open();
  server.maxAppendBytes = 100;
  await expect(store.append('session-1', recordAfter(START))).rejects.toThrow(/at most 100 bytes.*MaxAppendSize/);
});

test('errors at open never hold the password', async () => {
  await server.close();
  const url = server.url.replace('//', '//admin:hunter2@');
  const errors = await Promise.all(
    [url, `${url}&tls=maybe`, `${url}&namespace=$`].map((bad) => open(bad).catch(inspect)),
  );
  expect(errors).toEqual([
    expect.stringMatching(/^StoreUnavailable: EventStoreDB is unavailable/),
    expect.stringMatching(/EVENTSTORE_URL is malformed/),
    expect.stringMatching(/EVENTSTORE_URL has a namespace that is not/),
  ]);
  expect(errors.join()).not.toContain('hunter2');
});

test('a newer format is refused', async () => {
  await open();
  appendForeign('storylines:format', 'FormatChosen', { version: 2 });
  await expect(open()).rejects.toThrow(/EventStoreDB has format version 2.*Upgrade Storylines/);
});
