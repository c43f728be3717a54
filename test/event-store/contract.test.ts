import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { openEventStore, sealRecord, type EventStore, type LogRecord, type StoredRecord } from '#event-store';
import { MemoryEventStore } from '../support/memory-event-store.js';
import { freshStore, STORES, type FreshStore } from '../support/stores.js';
import { appendAll, chain, inStream, newStream, readLog, recordAfter, START } from './records.js';

const never = () => new AbortController().signal;

describe.each(['memory', ...STORES] as const)('the %s event store', (name) => {
  let fresh: FreshStore | undefined;
  let open: () => Promise<EventStore>;
  // Two instances on the same data stand for two processes.
  let store: EventStore;
  let other: EventStore;

  beforeAll(async () => {
    const memory = new MemoryEventStore();
    fresh = name === 'memory' ? undefined : await freshStore(name);
    open = async () => (fresh ? openEventStore(fresh.options) : memory);
    [store, other] = await Promise.all([open(), open()]);
  });

  afterAll(async () => {
    await Promise.all([store.close(), other.close()]);
    await fresh?.close();
  });

  let end = '';
  const logEnd = async () => (end = (await readLog(store, end)).position);

  test('starts empty', async () => {
    expect(await store.readAll('', 10)).toMatchObject({ records: [], atEnd: true });
    expect(await store.read(newStream(), 0, 10)).toEqual([]);
    expect(await store.read(newStream(), 5, 10)).toEqual([]);
    expect(await store.read('session-\0', 0, 10)).toEqual([]);
  });

  test('reads any slice of a stream, from either instance', async () => {
    const stream = newStream();
    const records = await appendAll(store, stream, chain(9));
    for (const reader of [store, other]) {
      for (const after of [7, 0, 9, 3, 4, 12, 1]) {
        for (const limit of [1, 3, Infinity]) {
          expect(await reader.read(stream, after, limit)).toEqual(records.slice(after, after + limit));
        }
      }
    }
  });

  test('gives each of many concurrent reads its own answer', async () => {
    const streams = [newStream(), newStream(), newStream()];
    const records = await Promise.all(streams.map((stream) => appendAll(store, stream, chain(4, stream))));
    const asked = Array.from({ length: 150 }, (_, index) => [index % 3, index % 5] as const);
    expect(await Promise.all(asked.map(([which, after]) => other.read(streams[which], after, 2)))).toEqual(
      asked.map(([which, after]) => records[which].slice(after, after + 2)),
    );
  });

  test('returns bodies and stream names character for character', async () => {
    const after = await logEnd();
    const awkward = ['"quoted" \\ {a,b} NULL', '\0\n\u2028', '\ud800', 'é e\u0301 签证 🛂', '"events":[', ''];
    const data = { 2: 1e21, 1: -0.1, awkward, nested: JSON.parse('{"__proto__":{"$tb":null}}') };
    const record = sealRecord(START, {
      v: 1,
      at: '2030-01-01T00:00:00.000Z',
      seq: 1,
      command: { events: [], data },
      events: [
        { type: 'DataChanged', data },
        { type: 'SessionCancelled', data: {} },
        { data: { order: 'reversed' }, type: 'JoinFired' },
      ],
    });
    const streams = ['session-签证:Ünï@x.y_z-1', 'session-a', 'session-A', `graph-${record.hash}`, 'catalog', 'keys'];
    for (const stream of streams) await appendAll(store, stream, [record]);
    for (const stream of streams) expect(await other.read(stream, 0, 10)).toEqual([record]);
    expect((await readLog(other, after)).records).toEqual(streams.map((stream) => ({ stream, ...record })));
  });

  test('keeps the largest record that a command can make', async () => {
    const stream = newStream();
    const record = recordAfter(START, 'x'.repeat(130), 5_000);
    expect(record.body.length).toBeGreaterThan(900_000);
    await appendAll(store, stream, [record, recordAfter(record)]);
    expect(await other.read(stream, 0, 1)).toEqual([record]);
  });

  test('refuses an append at any revision but the next, even of the same record', async () => {
    const stream = newStream();
    const records = chain(5);
    expect(await store.append(stream, records[1])).toBe(false);
    await appendAll(store, stream, records.slice(0, 3));
    for (const writer of [store, other]) {
      for (const index of [0, 1, 2, 4]) expect(await writer.append(stream, records[index])).toBe(false);
    }
    expect(await other.append(stream, records[3])).toBe(true);
    expect(await store.append(stream, records[4])).toBe(true);
    expect(await store.read(stream, 0, 10)).toEqual(records);
  });

  test('lets no conflict fail the appends beside it', async () => {
    const [first, second] = chain(2);
    const [taken, a, b] = [newStream(), newStream(), newStream()];
    await store.append(taken, first);
    const appends = [
      store.append(a, first),
      store.append(taken, first),
      store.append(b, second),
      store.append(taken, second),
    ];
    expect(await Promise.all(appends)).toEqual([true, false, false, true]);
  });

  test('lets exactly one of several racing appends win', async () => {
    const stream = newStream();
    const winners: StoredRecord[] = [];
    for (let round = 0; round < 15; round++) {
      const rivals = [0, 1, 2, 3].map((rival) => recordAfter(winners.at(-1) ?? START, `rival ${rival}`, rival));
      const won = await Promise.all(rivals.map((record, index) => (index % 2 ? store : other).append(stream, record)));
      expect(won.filter(Boolean)).toHaveLength(1);
      winners.push(rivals[won.indexOf(true)]);
    }
    expect(await store.read(stream, 0, 100)).toEqual(winners);
  });

  test('pages the log in commit order, and says when it is at the end', async () => {
    const after = await logEnd();
    const [a, b] = [newStream(), newStream()];
    const log = chain(4).flatMap((record) => [a, b].map((stream) => ({ stream, ...record })));
    for (const { stream, ...record } of log) await (stream === a ? store : other).append(stream, record);
    const page = await store.readAll(after, 3);
    expect(page).toMatchObject({ records: log.slice(0, 3), atEnd: false });
    const rest = await other.readAll(page.position, Infinity);
    expect(rest).toMatchObject({ records: log.slice(3), atEnd: true });
    expect(await store.readAll(rest.position, 3)).toEqual({ records: [], position: rest.position, atEnd: true });
    expect((await readLog(store, after, 1)).records).toEqual(log);
  });

  test('shows a follower every record once, in the order of a later reading, while two instances write', async () => {
    const after = await logEnd();
    const streams = Array.from({ length: 16 }, newStream);
    const writing = Promise.all(
      streams.map((stream, index) => appendAll(index % 2 ? store : other, stream, chain(10))),
    );
    const seen: LogRecord[] = [];
    for (let position = after; seen.length < 160;) {
      await store.waitForAppend(position, never());
      const page = await store.readAll(position, 7);
      seen.push(...page.records);
      position = page.position;
    }
    await writing;
    expect(seen).toEqual((await readLog(other, after)).records);
    for (const stream of streams) {
      expect(seen.filter((record) => record.stream === stream)).toEqual(inStream(stream, chain(10)));
    }
  });

  test.each(['this', 'another'])(
    'wakes a follower for an append by %s instance, and not for a checkpoint',
    async (by) => {
      const after = await logEnd();
      const waiting = store.waitForAppend(after, never()).then(() => 'woken');
      await store.saveCheckpoint('sleeper', after);
      expect(await Promise.race([waiting, sleep(100, 'asleep')])).toBe('asleep');
      await (by === 'this' ? store : other).append(newStream(), recordAfter(START));
      expect(await waiting).toBe('woken');
      await expect(store.waitForAppend(after, never())).resolves.toBeUndefined();
    },
  );

  test('ends a wait when it is aborted or the store closes', async () => {
    const after = await logEnd();
    await expect(store.waitForAppend(after, AbortSignal.abort())).resolves.toBeUndefined();
    await expect(store.waitForAppend(after, AbortSignal.timeout(20))).resolves.toBeUndefined();
    const closing = await open();
    const waiting = closing.waitForAppend(after, never());
    await closing.close();
    await expect(waiting).resolves.toBeUndefined();
  });

  test('truncates one stream, for reads and for the log, and goes on from its head', async () => {
    const after = await logEnd();
    const [stream, neighbour] = [newStream(), newStream()];
    const records = chain(6);
    await appendAll(store, stream, records.slice(0, 5));
    await appendAll(store, neighbour, records);
    await store.truncate(stream, 4);
    await other.truncate(stream, 4);
    await other.truncate(stream, 2);
    for (const instance of [store, other]) {
      expect(await instance.read(stream, 0, 10)).toEqual(records.slice(3, 5));
      expect(await instance.read(stream, 1, 1)).toEqual([records[3]]);
      for (const stale of records.slice(0, 5)) expect(await instance.append(stream, stale)).toBe(false);
      expect((await readLog(instance, after, 2)).records).toEqual([
        ...inStream(stream, records.slice(3, 5)),
        ...inStream(neighbour, records),
      ]);
    }
    expect(await other.append(stream, records[5])).toBe(true);
  });

  test('never truncates the last record, so neither a revision nor a position comes twice', async () => {
    const stream = newStream();
    const records = chain(4);
    await store.truncate(stream, 3);
    await appendAll(store, stream, records.slice(0, 3));
    expect(await store.read(stream, 0, 10)).toEqual(records.slice(0, 3));
    const after = await logEnd();
    await store.truncate(stream, 99);
    await appendAll(other, stream, [records[3]]);
    expect(await store.read(stream, 0, 10)).toEqual(records.slice(2));
    expect((await readLog(store, after)).records).toEqual(inStream(stream, [records[3]]));
  });

  test('keeps a checkpoint for each follower, outside the log', async () => {
    const after = await logEnd();
    expect(await store.loadCheckpoint('publisher')).toBe('');
    await store.saveCheckpoint('publisher', '');
    await store.saveCheckpoint('publisher', after);
    expect([await other.loadCheckpoint('publisher'), await other.loadCheckpoint('eraser')]).toEqual([after, '']);
    expect(await store.readAll(after, 10)).toEqual({ records: [], position: after, atEnd: true });
  });

  test('finishes the appends that it has accepted when it closes', async () => {
    const closing = await open();
    const stream = newStream();
    const record = recordAfter(START);
    const appended = closing.append(stream, record);
    await closing.close();
    await closing.close();
    expect(await store.read(stream, 0, 1)).toEqual([record]);
    expect(await appended).toBe(true);
  });

  if (name === 'memory') return;

  test('cuts a page of large records short', async () => {
    const after = await logEnd();
    const records = Array.from({ length: 7 }, () => ({
      stream: newStream(),
      ...recordAfter(START, 'x'.repeat(450_000)),
    }));
    await Promise.all(records.map(({ stream, ...record }) => store.append(stream, record)));
    const page = await other.readAll(after, 100);
    expect([page.records.length, page.atEnd]).toEqual([5, false]);
    expect((await readLog(other, page.position)).records).toHaveLength(2);
  });

  test('is unavailable once closed', async () => {
    const closed = await open();
    await closed.close();
    await expect(closed.append(newStream(), recordAfter(START))).rejects.toMatchObject({ name: 'StoreUnavailable' });
    await expect(closed.read(newStream(), 0, 1)).rejects.toMatchObject({ name: 'StoreUnavailable' });
  });
});
