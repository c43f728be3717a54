import { expect, jest, test } from '@jest/globals';
import type { Storylines } from '#api';
import { DEFAULT_LIMITS } from '#engine';
import type { Runtime } from '#runtime';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { testRuntime, walkVisa } from '../support/runtime.js';

/** A runtime with the session `s`, which has had this many data changes since its start. */
async function longSession(length: number) {
  const opened = await testRuntime();
  const { api } = opened;
  await publish(api);
  await walkVisa(api, 's', 0);
  await Promise.all(Array.from({ length }, (_, n) => api.send({ type: 'SetData', session_id: 's', data: { n } })));
  return opened;
}

test('a long session is read in pages that fit in memory, however large its records are', async () => {
  const { another } = await longSession(100);

  const cold = await another();
  const read = jest.spyOn(cold.runtime.store, 'read');
  expect(await cold.api.getSession('s')).toMatchObject({ seq: 102, data: { n: 99 } });
  expect(await cold.api.verify('s')).toMatchObject({ ok: true, seq: 102 });
  expect((await collect(cold.api.export('s'))).at(-1)).toBe('{"records":101}\n');
  await cold.api.send({ type: 'CancelSession', session_id: 's' });
  const mostRecords = Math.max(...read.mock.calls.map(([, , limit]) => limit));
  expect(mostRecords * DEFAULT_LIMITS.appendBytes).toBeLessThan(32_000_000);
});

/** Whether the event loop turned between the first and the last read that `work` made. */
async function letsOthersIn({ store }: Runtime, work: () => Promise<unknown>) {
  const read = store.read.bind(store);
  let hasTurned = false;
  let turnedBeforeRead = false;
  const spy = jest.spyOn(store, 'read').mockImplementation((...args) => {
    turnedBeforeRead = hasTurned;
    setImmediate(() => (hasTurned = true));
    return read(...args);
  });
  await work().finally(() => spy.mockRestore());
  return turnedBeforeRead;
}

test('reading a long session lets other callers in', async () => {
  const { another } = await longSession(300);

  const cold = await another();
  for (const work of [
    () => cold.api.send({ type: 'CancelSession', session_id: 's' }),
    () => cold.api.replay('s', {}),
    () => cold.api.timeline('s'),
    () => cold.api.verify('s'),
    () => collect(cold.api.export('s', { format: 'csv' })),
  ]) {
    expect(await letsOthersIn(cold.runtime, work)).toBe(true);
  }
});

test('verifying many short sessions lets other callers in', async () => {
  const { api } = await testRuntime();
  await publish(api);
  await Promise.all(Array.from({ length: 40 }, (_, n) => walkVisa(api, `s${n}`, 0)));
  let verified = 0;
  let verifiedAtTurn;
  for await (const { ok } of api.verifyAll())
    if (ok && verified++ === 0) setImmediate(() => (verifiedAtTurn = verified));
  expect(verifiedAtTurn).toBeLessThan(40);
});

/** Runs `work` on a session that is erased between the first and the second page of its history. */
async function erasedDuring(work: (api: Storylines) => Promise<unknown>) {
  const { api, runtime, another } = await longSession(40);
  await runtime.catchUp();
  const reader = await another();
  const { store } = reader.runtime;
  const read = store.read.bind(store);
  jest.spyOn(store, 'read').mockImplementation(async (stream, after, limit) => {
    if (after === 32) await api.erase({ session_id: 's' });
    return read(stream, after, limit);
  });
  return work(reader.api);
}

test('a session that is erased while it is read is never shown as its start followed by its erasure', async () => {
  expect(await erasedDuring((api) => api.verify('s'))).toMatchObject({ ok: true, erased: true });
  expect(await erasedDuring((api) => api.timeline('s'))).toMatchObject({ entries: [{ type: 'SessionErased' }] });
  for (const format of ['jsonl', 'csv'] as const) {
    await expect(erasedDuring((api) => collect(api.export('s', { format })))).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('erased while it was read'),
    });
  }
});
