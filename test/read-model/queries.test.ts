import { describe, expect, jest, test } from '@jest/globals';
import { SessionPageSchema, StatisticsSchema } from '#api';
import type { SessionEvent } from '#engine';
import { StoreUnavailable } from '#event-store';
import { collect } from '../support/collect.js';
import { end, fork, needing, sketch, step } from '../support/sketch.js';
import { STORES } from '../support/stores.js';
import { until } from '../support/until.js';
import { DATABASES, FAMILY, openWorld, VISA } from './world.js';

const seqs = (events: SessionEvent[]) => events.map(({ seq }) => seq);
const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

describe.each(DATABASES)('queries on %s', (name) => {
  test('one session is never behind; a list is, and says by how much', async () => {
    const world = await openWorld(name);
    const { projector, queries } = await world.reader();
    await world.start('a', VISA, { subject: 'ann' });
    await projector.catchUp();
    await world.clear('a', 'bank', 100);
    world.now += 150;
    expect(await queries.view(await queries.load('a'))).toMatchObject({ seq: 5, forks: [{ completed: 1 }] });
    expect(await queries.list({})).toMatchObject({ sessions: [{ seq: 2 }], lag_ms: 250 });
    await projector.catchUp();
    const summary = { session_id: 'a', storyline: 'visa', version: 1, status: 'active', subject: 'ann', seq: 5 };
    const times = { started_at: '2030-01-15T09:00:00.000Z', updated_at: '2030-01-15T09:00:00.100Z' };
    expect(SessionPageSchema.parse(await queries.list({}))).toEqual({
      sessions: [{ ...summary, ...times, nodes: ['collect'], waiting_on: ['passport', 'invite'] }],
      next_cursor: null,
      lag_ms: 0,
    });
  });

  test('filters, alone and together', async () => {
    const world = await openWorld(name);
    const { projector, ids } = await world.reader();
    await world.start('idle', VISA, { subject: 'ann' });
    await world.start('done', VISA, { subject: 'ann', version: 2 });
    await world.finish('done');
    await world.start('busy');
    const since = new Date(world.now).toISOString();
    await projector.catchUp();
    await world.clear('busy', 'bank', 1);
    await world.send('busy', { type: 'EnterBranch', branch: 'invite' });
    await world.start('family', FAMILY, { storyline: 'family', agent: 'Other', data: { people: ['ann', 'bo'] } });
    await world.clear('family', 'passport[ann]', 0, 'check');
    await projector.catchUp();
    const cases: [object, string[]][] = [
      [{}, ['family', 'busy', 'done', 'idle']],
      [{ storyline: 'visa' }, ['busy', 'done', 'idle']],
      [{ storyline: 'visa', version: 1 }, ['busy', 'idle']],
      [{ status: 'completed' }, ['done']],
      [{ subject: 'ann' }, ['done', 'idle']],
      [{ subject: 'ann', status: 'active' }, ['idle']],
      [{ node: 'invite' }, ['busy']],
      [{ node: 'submit' }, ['done']],
      [{ waiting_on: 'bank' }, ['idle']],
      [{ waiting_on: 'passport' }, ['family', 'busy', 'idle']],
      [{ waiting_on: 'passport[bo]' }, ['family']],
      [{ waiting_on: 'passport[ann]' }, []],
      [{ idle_since: since }, ['idle']],
      [{ idle_since: since, status: 'completed' }, []],
      [{ idle_since: since, waiting_on: 'invite', node: 'collect', storyline: 'visa' }, ['idle']],
    ];
    for (const [query, expected] of cases) expect([query, await ids(query)]).toEqual([query, expected]);
    expect(await ids({ waiting_on: 'passport' }, 'Other')).toEqual(['family']);
  });

  test('pages neither skip nor repeat while sessions start, or across a rebuild', async () => {
    const world = await openWorld(name);
    const { projector, queries } = await world.reader();
    for (const index of range(1, 6)) await world.start(`s${index}`);
    await projector.catchUp();
    const first = await queries.list({ limit: 3 });
    await world.start('s7');
    await projector.rebuild();
    const second = await queries.list({ limit: 3, cursor: first.next_cursor! });
    expect([...first.sessions, ...second.sessions].map((s) => s.session_id).join()).toBe('s6,s5,s4,s3,s2,s1');
    expect(second.next_cursor).toBeNull();
    await expect(queries.list({ cursor: "1' OR 1" })).rejects.toMatchObject({ code: 'invalid_request' });
  });

  test('statistics', async () => {
    const world = await openWorld(name);
    const { projector, queries } = await world.reader();
    const stories = {
      a: { passport: 10, invite: 5, bank: 123_456 },
      b: { invite: 7, passport: 30, bank: 999 },
      c: { bank: 1_005, invite: 6, passport: 20 },
      d: { passport: 40 },
      e: {},
    };
    for (const [id, durations] of Object.entries(stories)) {
      await world.start(id);
      for (const [branch, ms] of Object.entries(durations)) await world.clear(id, branch, ms);
      await projector.catchUp();
    }
    await world.send('d', { type: 'EnterBranch', branch: 'bank' });
    await world.start('f');
    await world.send('f', { type: 'CancelSession' });
    await projector.catchUp();
    expect(StatisticsSchema.parse(await queries.statistics('visa'))).toEqual({
      storyline: 'visa',
      sessions: { active: 2, completed: 3, aborted: 0, cancelled: 1, erased: 0 },
      nodes: [
        { node: 'collect', sessions: 2 },
        { node: 'bank', sessions: 1 },
      ],
      branches: [
        { branch: 'bank', waiting: 2, completed: 3, finished_last: 2, median_ms: 1_010, p95_ms: 123_000 },
        { branch: 'invite', waiting: 2, completed: 3, finished_last: 0, median_ms: 6, p95_ms: 7 },
        { branch: 'passport', waiting: 1, completed: 4, finished_last: 1, median_ms: 20, p95_ms: 40 },
      ],
      most_often_last: 'bank',
      lag_ms: 0,
    });
    expect(await queries.statistics('unused')).toMatchObject({ nodes: [], branches: [], most_often_last: null });
  });
});

test('each join of a cascade has its last branch, named without item keys', async () => {
  const world = await openWorld('sqlite');
  const { projector, queries } = await world.reader();
  const graph = sketch([
    fork('all', [{ key: 'person', to_node_key: 'proofs', for_each: 'data.people' }], 'done'),
    needing(1, fork('proofs', ['bill', 'lease'], 'all')),
    ...['bill', 'lease'].map((key) => step(key, 'proofs')),
    end('done'),
  ]);
  await world.start('a', graph, { data: { people: ['ann', 'bo'] } });
  for (const person of ['person[ann]', 'person[bo]']) {
    await world.send('a', { type: 'EnterBranch', branch: person });
    await world.clear('a', `${person}/bill`, 8, 'bill');
  }
  await projector.catchUp();
  expect((await queries.statistics('visa')).branches).toMatchObject([
    { branch: 'person', completed: 2, finished_last: 1, median_ms: 8 },
    { branch: 'person/bill', completed: 2, finished_last: 2 },
  ]);
});

test('a step in one branch of a wide fork writes a few rows', async () => {
  const world = await openWorld('sqlite');
  const { projector, readModel } = await world.reader();
  await world.start('a', FAMILY, { data: { people: range(1, 1000) } });
  await projector.catchUp();
  const commit = jest.spyOn(readModel, 'commit');
  await world.clear('a', 'passport[7]', 0, 'check');
  await projector.catchUp();
  expect(commit.mock.calls[0][2]).toMatchObject({
    rows: [{ data: undefined }],
    marks: [['waiting_on passport[7]', 1, -1]],
  });
});

test('a page of events is found by its seq, without reading what comes before', async () => {
  const world = await openWorld('sqlite');
  const { queries, store } = await world.reader();
  await Promise.all(range(1, 200).map(() => world.refuse('a')));
  await world.start('a');
  for (const n of range(1, 300)) {
    const events = range(1, n % 4).map(() => ({ type: 'DataChanged', data: { patch: {} } }));
    await world.append('a', { events });
    world.session('a').seq += events.length;
  }
  const last = world.session('a').seq;
  for (const after of range(0, last + 2)) {
    const page = await queries.events('a', after, 3);
    expect(seqs(page.events)).toEqual(range(after + 1, Math.min(after + 3, last)));
    expect(page.next_cursor).toBe(after + 3 < last ? after + 3 : null);
  }
  expect(await queries.events('a', Number.MAX_SAFE_INTEGER, 3)).toEqual({ events: [], next_cursor: null });
  const read = jest.spyOn(store, 'read');
  await queries.events('a', last - 5, 3);
  const records = await Promise.all(read.mock.results.map(({ value }) => value));
  expect(records.flat().length).toBeLessThan(50);
});

describe.each(STORES)('watching on %s', (name) => {
  test('gives the past, then each new event, and ends with the session', async () => {
    const world = await openWorld(name);
    const { queries } = await world.reader();
    const { signal } = new AbortController();
    await world.start('a');
    const seen: SessionEvent[] = [];
    const watching = [1, 5, 999].map((after) => collect(queries.watch('a', after, signal), after === 1 ? seen : []));
    await until(() => seen.length === 1);
    await world.finish('a');
    expect((await Promise.all(watching)).map(seqs)).toEqual([range(2, 13), range(6, 13), []]);
    expect(await collect(queries.watch('a', 13, signal))).toEqual([]);
    expect(await queries.events('a', Number.MAX_SAFE_INTEGER, 3)).toEqual({ events: [], next_cursor: null });
  });
});

test("a watcher reads nothing for other sessions' commands, and ends on abort or on a fault", async () => {
  const world = await openWorld('sqlite');
  const { queries, store } = await world.reader();
  const stop = new AbortController();
  for (const id of ['quiet', 'busy']) await world.start(id);
  const [quiet, busy]: SessionEvent[][] = [[], []];
  const aborted = collect(queries.watch('quiet', 0, stop.signal), quiet);
  const failed = collect(queries.watch('busy', 0, new AbortController().signal), busy);
  await world.clear('busy', 'bank');
  await world.send('quiet', { type: 'EnterBranch', branch: 'bank' });
  await until(() => quiet.length === 3 && busy.length === 5);
  await world.clear('busy', 'invite');
  await until(() => busy.length === 8);

  const read = jest.spyOn(store, 'read');
  await world.send('busy', { type: 'EnterBranch', branch: 'passport' });
  await until(() => busy.length === 9);
  expect(new Set(read.mock.calls.map(([stream]) => stream))).toEqual(new Set(['session-busy']));
  stop.abort();
  expect(await aborted).toHaveLength(3);

  jest.spyOn(store, 'readAll').mockRejectedValue(new StoreUnavailable('down'));
  await Promise.all([expect(failed).rejects.toThrow('down'), world.start('other')]);
});
