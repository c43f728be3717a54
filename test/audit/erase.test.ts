import { describe, expect, test } from '@jest/globals';
import { chainHash, StoreUnavailable } from '#event-store';
import { VISA_GRAPH } from '../support/cases.js';
import { collect } from '../support/collect.js';
import { filesHolding } from '../support/files.js';
import { publish } from '../support/publish.js';
import { answerOf, OPERATOR, testRuntime, walkVisa } from '../support/runtime.js';
import { STORES } from '../support/stores.js';

const MARKER = 'marker-7f3a9c';
const PRIVATE = { subject: `person ${MARKER}`, data: { passport: MARKER }, actor: MARKER, reason: MARKER };

describe.each(STORES)('on %s', (name) => {
  test('erasing leaves a record of who, when and the last hash, and the id cannot be used again', async () => {
    const { api, runtime, another } = await testRuntime(name);
    const other = (await another()).api;
    await publish(api);
    const start = { type: 'StartSession', session_id: 's', storyline: 'visa', command_id: 'c0', ...PRIVATE } as const;
    const [last] = (await other.send(start)).events.slice(-1);
    await walkVisa(api, 'kept');

    const admin = runtime.as({ name: 'dpo', roles: ['admin'] });
    expect(await admin.erase({ session_id: 's' })).toEqual({ erased: ['s'] });
    expect(await admin.erase({ session_id: 's' })).toEqual({ erased: ['s'] });
    expect((await api.getEvents('s')).events).toMatchObject([
      { type: 'SessionErased', seq: 3, actor: 'dpo', data: { last_seq: 2, last_hash: last!.hash } },
    ]);

    const kafka = runtime.as({ ...OPERATOR, redelivers: true });
    const answers = [
      await answerOf(other.send(start)),
      await answerOf(kafka.send(start)),
      await answerOf(other.send({ type: 'SetData', session_id: 's', data: PRIVATE.data })),
    ];
    expect(answers.map(({ code }) => code)).toEqual(['session_exists', 'session_exists', 'session_ended']);
    expect(await api.verify('s', { expect: `2:${last!.hash}` })).toMatchObject({ ok: true, erased: true, seq: 3 });
    await api.rebuild();
    expect((await collect(api.verifyAll())).map(({ ok }) => ok)).toEqual([true, true]);
    const seen = [
      ...answers,
      await other.getSession('s'),
      await api.replay('s', { seq: 1 }),
      await api.timeline('s'),
      await api.listSessions(),
      await collect(api.export('s')),
      await runtime.store.readAll('', 1_000),
    ];
    expect(JSON.stringify(seen)).not.toContain(MARKER);
  });

  test('erasing a subject finds sessions that the projector has not seen yet', async () => {
    const { api } = await testRuntime(name);
    await publish(api);
    await walkVisa(api, 'a', 6, PRIVATE);
    await walkVisa(api, 'b', 1, PRIVATE);
    await walkVisa(api, 'c', 1, { subject: 'someone else' });
    expect((await api.erase({ subject: PRIVATE.subject })).erased.sort()).toEqual(['a', 'b']);
    const { sessions } = await api.listSessions();
    expect(sessions.map(({ session_id, status }) => `${session_id} ${status}`).sort()).toEqual([
      'a erased',
      'b erased',
      'c active',
    ]);
    expect(await answerOf(api.erase({ session_id: 'nobody' }))).toMatchObject({ code: 'session_not_found' });
  });
});

test('an erasure that a crash cut short is finished by the next process', async () => {
  const { api, runtime, another } = await testRuntime();
  await publish(api);
  await walkVisa(api, 's', 3, PRIVATE);
  runtime.store.truncate = () => Promise.reject(new StoreUnavailable('The power went.'));
  await expect(api.erase({ subject: PRIVATE.subject })).rejects.toThrow('The power went.');
  expect((await api.verify('s')).problems).toMatchObject([{ code: 'erasure_incomplete' }]);

  const next = await another();
  await next.api.erase({ subject: PRIVATE.subject });
  expect(JSON.stringify(await next.runtime.store.readAll('', 1_000))).not.toContain(MARKER);
  expect(await next.api.verify('s')).toMatchObject({ ok: true, erased: true });
});

test('no byte of an erased session stays in the data folder, among many that are kept', async () => {
  const { api, runtime, store } = await testRuntime();
  runtime.startProjector();
  await publish(api);
  const ids = Array.from({ length: 300 }, (_, index) => index);
  const padded = (index: number) => ({ ...PRIVATE, data: { note: `${MARKER} `.repeat(index * 3) } });
  await Promise.all(ids.map((index) => walkVisa(api, `s${index}`, index % 7, index % 5 ? {} : padded(index))));
  const { dataDir } = store.options;
  const holders = () => filesHolding(dataDir, MARKER);
  expect(holders()).not.toEqual([]);

  const [{ erased }] = await Promise.all([api.erase({ subject: PRIVATE.subject }), api.rebuild()]);
  expect(erased).toHaveLength(60);
  expect(holders()).toEqual([]);
  expect((await collect(api.verifyAll())).filter(({ ok }) => ok)).toHaveLength(300);
});

test('a session with a damaged record can still be erased', async () => {
  const { api, runtime } = await testRuntime();
  await publish(api);
  await walkVisa(api, 's', 0, PRIVATE);
  await runtime.store.append('session-s', { revision: 2, body: `{"${MARKER}`, hash: chainHash('', '') });
  await api.erase({ session_id: 's' });
  expect(await api.verify('s')).toMatchObject({ ok: true, erased: true, seq: 3 });
  expect(JSON.stringify(await runtime.store.readAll('', 1_000))).not.toContain(MARKER);
});

test('a redeliverable start that is refused stays refused, and keeps none of its data', async () => {
  const { api, runtime } = await testRuntime();
  const graph: any = structuredClone(VISA_GRAPH);
  graph.nodes[0].parallel.branches[0].for_each = 'data.people';
  await publish(api, 'visa', graph);
  const kafka = runtime.as({ roles: [], unrestricted: true, redelivers: true });
  const data = { people: ['P1234567', 'P1234567'] };
  const start = { type: 'StartSession', session_id: 's', command_id: 'c', storyline: 'visa', data } as const;

  const first = await answerOf(kafka.send(start));
  expect(first).toMatchObject({ code: 'expression_failed', detail: expect.stringContaining('P1234567') });
  expect(await answerOf(kafka.send(start))).toMatchObject({ code: 'expression_failed', duplicate: true });
  expect(JSON.stringify(await runtime.store.read('session-s', 0, 10))).not.toContain('P1234567');
});
