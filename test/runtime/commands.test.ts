import { expect, test } from '@jest/globals';
import { Unavailable } from '#api';
import { DEFAULT_LIMITS } from '#engine';
import { StoreUnavailable } from '#event-store';
import { publish } from '../support/publish.js';
import { answerOf, OPERATOR, testRuntime, VISA_STEPS, walkVisa } from '../support/runtime.js';
import { STORES } from '../support/stores.js';

const enterBank = { type: 'EnterBranch', session_id: 's', branch: 'bank', command_id: 'c1' } as const;

test.each(STORES)('a repeated command gets its first answer from any process, on %s', async (store) => {
  const { api, another } = await testRuntime(store);
  await publish(api);
  await walkVisa(api, 's', 0);
  const accepted = await api.send(enterBank);
  const early = { type: 'TakeExit', session_id: 's', node: 'p1', command_id: 'c2', data: { a: 1, b: 2 } } as const;
  const refusal = await answerOf(api.send(early));
  await api.send({ ...VISA_STEPS[0], session_id: 's' });

  const other = (await another()).api;
  expect(await other.send(enterBank)).toEqual({ ...accepted, duplicate: true });
  expect(await answerOf(other.send({ ...early, data: { b: 2, a: 1 } }))).toEqual({ ...refusal, duplicate: true });
  expect(await answerOf(other.send({ ...early, data: { a: 2 } }))).toMatchObject({
    code: 'command_id_reused',
    session: { seq: 5 },
  });
  expect((await api.getSession('s')).seq).toBe(5);
});

test.each(STORES)('a cached session gives no stale answer after another process moved it, on %s', async (store) => {
  const { api, another } = await testRuntime(store, { limits: { storedRefusals: 0 } });
  const other = (await another()).api;
  await publish(api);
  await walkVisa(api, 's', 0);
  await other.send(enterBank);
  expect(await api.send({ type: 'TakeExit', session_id: 's', node: 'b1' })).toMatchObject({ status: 'accepted' });
  await other.send({ type: 'CancelSession', session_id: 's' });
  expect(await answerOf(api.send({ ...VISA_STEPS[0], session_id: 's' }))).toMatchObject({ code: 'session_ended' });
  expect(await api.send(enterBank)).toMatchObject({ duplicate: true });
});

test('a start with a command_id and no session_id starts one session however often it is sent', async () => {
  const { api } = await testRuntime();
  await publish(api);
  const start = (subject: string, command_id?: string) =>
    api.send({ type: 'StartSession', storyline: 'visa', subject, command_id });
  const answers = await Promise.all([start('a', 'c'), start('a', 'c'), start('b', 'c'), start('a'), start('a')]);
  expect(answers.map(({ duplicate }) => duplicate)).toEqual([false, true, false, false, false]);
  expect(new Set(answers.map(({ session_id }) => session_id)).size).toBe(4);
});

test('a transport that redelivers has its refusals from before the start remembered, without their content', async () => {
  const { api, runtime } = await testRuntime();
  const kafka = runtime.as({ ...OPERATOR, redelivers: true });
  const early = { ...enterBank, reason: 'a private matter' };
  await publish(api);
  expect(await answerOf(kafka.send(early))).toMatchObject({ code: 'session_not_found', duplicate: false });
  expect(await answerOf(api.getSession('s'))).toMatchObject({ code: 'session_not_found' });
  expect((await walkVisa(api, 's', 0)).events.map(({ seq }) => seq)).toEqual([1, 2]);
  expect(await answerOf(kafka.send(early))).toMatchObject({ code: 'session_not_found', duplicate: true });
  expect(JSON.stringify(await runtime.store.read('session-s', 0, 10))).not.toContain('private');
  expect(await api.verify('s')).toMatchObject({ ok: true, seq: 2 });
});

test('after a lost acknowledgement the retry finds the first answer, and nothing overtakes it', async () => {
  const { api, runtime } = await testRuntime();
  await publish(api);
  await walkVisa(api, 's', 0);
  const { store } = runtime;
  const append = store.append.bind(store);
  store.append = async (...args) => {
    store.append = append;
    await append(...args);
    throw new StoreUnavailable('The connection broke.');
  };
  const both = () => [
    api.send(enterBank),
    api.send({ type: 'TakeExit', session_id: 's', node: 'b1', command_id: 'c2' }),
  ];
  const failure = { status: 'rejected', reason: expect.any(Unavailable) };
  expect(await Promise.allSettled(both())).toEqual([failure, failure]);
  expect((await Promise.all(both())).map(({ duplicate }) => duplicate)).toEqual([true, false]);
});

test('a command whose record would be too large is refused, and that is what is stored', async () => {
  const { api } = await testRuntime('sqlite', { limits: { appendBytes: 2_000 } });
  await publish(api);
  await walkVisa(api, 's', 0);
  const answer = await answerOf(api.send({ type: 'SetData', session_id: 's', data: { note: 'x'.repeat(1_000) } }));
  expect(answer).toMatchObject({ code: 'limit_exceeded', session: { seq: 3, data: {} } });
  expect(await api.verify('s')).toMatchObject({ ok: true, seq: 3 });
  const huge = api.send({
    type: 'SetData',
    session_id: 's',
    data: { note: 'é'.repeat(DEFAULT_LIMITS.commandBytes / 2) },
  });
  expect(await answerOf(huge)).toMatchObject({ code: 'limit_exceeded', detail: expect.stringContaining('256000') });
});

test('events show the authenticated actor, with a claim beside it, and the trace', async () => {
  const { api, runtime } = await testRuntime();
  await publish(api);
  const claimed = (await walkVisa(api, 's', 0, { actor: 'web form' })).events[0];
  expect(claimed).toMatchObject({ actor: 'web form' });
  expect(claimed).not.toHaveProperty('actor_verified');
  const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  const desk = runtime.as({ name: 'desk', roles: ['driver'] });
  const { events } = await desk.send({ ...enterBank, actor: 'officer' }, { traceparent });
  expect(events).toMatchObject([{ actor: 'desk', actor_verified: true, claimed_actor: 'officer', traceparent }]);
  expect((await api.getEvents('s', { after: 2 })).events).toEqual(events);
});

test("a caller's later edits, to what it sent or to what it got, do not reach the session", async () => {
  const { api } = await testRuntime();
  await publish(api);
  const data = { people: ['a'] };
  const { session } = await walkVisa(api, 's', 0, { data });
  data.people.push('b');
  expect(() => (session.data.people as string[]).push('c')).toThrow(/not extensible/);
  expect((await api.send(enterBank)).session.data).toEqual({ people: ['a'] });
});

test('closing finishes the commands that were accepted, and a full queue turns more away', async () => {
  const { api, runtime, another } = await testRuntime('sqlite', { maxQueuedCommands: 6 });
  await publish(api);
  await walkVisa(api, 's', 0);
  const sent = VISA_STEPS.map((step) => api.send({ ...step, session_id: 's' }));
  await expect(api.send(enterBank)).rejects.toMatchObject({ code: 'overloaded' });
  await Promise.all([runtime.close(), ...sent]);
  expect(await (await another()).api.getSession('s')).toMatchObject({ status: 'completed' });
});
