import { describe, expect, jest, test } from '@jest/globals';
import { compile, GraphSchema, timerCommand, toSnapshot, view, waitingTimers } from '#engine';
import { StoreUnavailable } from '#event-store';
import { Random, randomCommand, randomGraph, randomStartData } from '../support/random-storyline.js';
import { end, sketch, step } from '../support/sketch.js';
import { STORES } from '../support/stores.js';
import { until } from '../support/until.js';
import { openWorld, VISA, type World } from './world.js';

type Reader = Awaited<ReturnType<World['reader']>>;

async function expectRowsToEqualReplay(world: World, { queries }: Reader) {
  for (const [id, session] of world.sessions) {
    const expected = session.status === 'new' ? undefined : toSnapshot(session);
    expect((await queries.projected(id))?.snapshot).toEqual(expected);
  }
}

/** Sessions of random storylines, interleaved, with timers, refusals and erasures among their commands. */
async function wander(world: World, seed: number, steps: number, between = async () => {}) {
  const random = new Random(seed);
  const graphs = new Map<string, ReturnType<typeof compile>>();
  for (let count = 0; count < steps; count++) {
    world.now += random.below(5000);
    const live = [...graphs.keys()].filter((id) => world.session(id).status === 'active');
    const id = live.length < 5 ? `s${seed}-${count}` : random.pick(live);
    const [session, graph] = [world.session(id), graphs.get(id)];
    const [timer] = graph ? waitingTimers(graph, session) : [];
    if (random.chance(5)) await world.refuse(id);
    if (!graph) {
      const written = GraphSchema.parse(randomGraph(random, { rich: true }));
      graphs.set(id, compile(written));
      await world.start(id, written, { data: randomStartData(random) });
    } else if (random.chance(2)) await world.erase(id);
    else if (timer && random.chance(10)) {
      world.now = Math.max(world.now, timer.dueAt);
      await world.send(id, timerCommand(session, timer));
    } else await world.send(id, randomCommand(random, view(graph, session, world.now)));
    await between();
  }
  return graphs;
}

describe.each(STORES)('the projector on %s', (name) => {
  test('two that take turns give what a replay gives, and so does a rebuild', async () => {
    const world = await openWorld(name);
    const readers = [await world.reader(), await world.reader()];
    const random = new Random(7);
    const graphs = await wander(world, 1, name === 'sqlite' ? 400 : 120, async () => {
      await Promise.all(random.some(readers, 20).map(({ projector }) => projector.catchUp()));
    });
    const [{ projector, queries, readModel, ids }] = readers;
    await projector.catchUp();
    await expectRowsToEqualReplay(world, readers[1]);

    const timers = [...graphs].flatMap(([sessionId, graph]) =>
      waitingTimers(graph, world.session(sessionId))
        .slice(0, 1)
        .map(({ dueAt }) => ({ sessionId, at: dueAt })),
    );
    expect(new Set(await readModel.due('timer', Infinity, undefined, 1000))).toEqual(new Set(timers));
    const { sessions } = await queries.list({ limit: 1000 });
    for (const node of new Set(sessions.flatMap(({ nodes }) => nodes))) {
      expect(await ids({ node })).toEqual(sessions.filter((s) => s.nodes.includes(node)).map((s) => s.session_id));
    }
    const statistics = await queries.statistics('visa');
    expect(statistics.sessions.erased).toBeGreaterThan(0);

    await projector.rebuild();
    await expectRowsToEqualReplay(world, readers[1]);
    expect(await queries.statistics('visa')).toEqual(statistics);
    expect((await queries.list({ limit: 1000 })).sessions).toEqual(sessions);
    expect(world.logged).toEqual([]);
  });

  test('rebuilds while others write, project and query, and no list goes back', async () => {
    const world = await openWorld(name);
    const [serving, rebuilding] = [await world.reader(), await world.reader()];
    void serving.run();
    let [isWriting, listed] = [true, 0];
    const rebuilds = [serving, rebuilding].map(async ({ projector }) => {
      do await projector.rebuild();
      while (isWriting);
    });
    await wander(world, 2, 60, async () => {
      const count = (await serving.ids()).length;
      expect(count).toBeGreaterThanOrEqual(listed);
      listed = count;
    }).finally(() => (isWriting = false));
    await Promise.all(rebuilds);
    await until(async () => (await serving.projector.lagMs()) === 0);
    await expectRowsToEqualReplay(world, serving);
    expect(world.logged).toEqual([]);
  });

  test.each(['lost', 'written but not confirmed'])('a batch that is %s counts once', async (fate) => {
    const world = await openWorld(name);
    const reader = await world.reader();
    const { projector, readModel } = reader;
    await world.start('a');
    await projector.catchUp();
    await world.clear('a', 'bank');
    const commit = readModel.commit.bind(readModel);
    let isDown = true;
    jest.spyOn(readModel, 'commit').mockImplementation(async (...batch) => {
      if (!isDown) return commit(...batch);
      if (fate !== 'lost') await commit(...batch);
      throw new StoreUnavailable('down');
    });
    void reader.run();
    await until(() => world.logged.length > 0);
    isDown = false;
    await world.clear('a', 'invite');
    await until(async () => projector.healthy && (await projector.lagMs()) === 0);
    await expectRowsToEqualReplay(world, reader);
    expect((await reader.queries.statistics('visa')).branches.map(({ completed }) => completed)).toEqual([1, 1, 0]);
    expect(world.logged).toEqual([{ fault: 'down', message: 'The projector failed and will try again' }]);
  });

  test('a rebuild that dies leaves the old generation in use, and the next starts afresh', async () => {
    const world = await openWorld(name);
    const [serving, dying] = [await world.reader(), await world.reader()];
    await world.start('a');
    await serving.projector.catchUp();
    const before = await serving.readModel.checkpoint('live');
    await world.start('b');
    jest.spyOn(dying.readModel, 'promote').mockRejectedValue(new Error('killed'));
    await expect(dying.projector.rebuild()).rejects.toThrow('killed');
    expect(await serving.readModel.checkpoint('live')).toEqual(before);
    expect(await serving.ids()).toEqual(['a']);
    expect(await serving.projector.rebuild()).toEqual({ records: 3, events: 4 });
    expect(await serving.ids()).toEqual(['b', 'a']);
  });

  test('a read model of another store is not believed', async () => {
    const [world, other] = [await openWorld(name), await openWorld(name)];
    for (const id of ['a', 'b', 'c']) await other.start(id, VISA, { subject: 'stranger' });
    await (await other.reader()).projector.catchUp();
    await world.start('a');
    const reader = await world.reader(other.place);
    expect(toSnapshot(await reader.queries.load('a'))).toEqual(toSnapshot(world.session('a')));
    await reader.projector.catchUp();
    expect(await reader.ids()).toEqual(['a']);
    expect(world.logged).toHaveLength(1);
    expect(await other.readModelBytes()).not.toContain('stranger');
  });

  test('a read model whose last record was erased is still believed', async () => {
    const world = await openWorld(name);
    await world.start('a');
    await (await world.reader()).projector.catchUp();
    await world.erase('a');
    expect((await (await world.reader()).queries.load('a')).status).toBe('erased');
    expect(world.logged).toEqual([]);
  });
});

describe('a record that cannot be projected', () => {
  const entered = (branch: string) => ({ type: 'BranchEntered', data: { branch, node: branch, visit: 3 } });
  const completed = { type: 'BranchCompleted', data: { branch: 'passport' } };
  const events = [entered('passport'), completed];

  test.each([
    ['bad JSON', 'SyntaxError', { events }, (body: string) => `secret${body}`],
    ['a gap', 'BrokenHistory', { events, seq: 99 }, undefined],
    ['no time', 'BrokenHistory', { events, at: 'secret' }, undefined],
    ['a last event that cannot be', 'BrokenHistory', { events: [...events, entered('secret')] }, undefined],
    ['an event with no data', 'TypeError', { events: [...events, { type: 'ExitTaken' }] }, undefined],
  ])('(%s) leaves its session as it was and holds up no other', async (_, fault, content, tamper) => {
    const world = await openWorld('sqlite');
    const reader = await world.reader();
    await world.start('a');
    await world.clear('a', 'bank');
    await world.append('a', content, tamper);
    await world.start('b');
    await reader.projector.catchUp();
    await expectRowsToEqualReplay(world, reader);
    expect((await reader.queries.statistics('visa')).branches.map(({ completed }) => completed)).toEqual([1, 0, 0]);
    expect(world.logged).toEqual([{ session_id: 'a', revision: 4, fault, message: expect.any(String) }]);
    await expect(reader.queries.load('a')).rejects.toThrow(/^Session a cannot be read/);

    await world.erase('a');
    await reader.projector.purge();
    await expectRowsToEqualReplay(world, reader);
  });

  test.each([{ storyline: null }, { subject: { toString: 1 } }, { graph_hash: 'lost' }])(
    'holds up no other session when it is a start with %j',
    async (fields) => {
      const world = await openWorld('sqlite');
      const { projector, ids } = await world.reader();
      await world.start('a');
      const { graphHash } = world.session('a');
      const data = { storyline: 'visa', version: 1, graph_hash: graphHash, agent_name: '', node: 'bank', ...fields };
      await world.append('odd', { events: [{ type: 'SessionStarted', data }] });
      await world.start('b');
      await projector.catchUp();
      expect(await ids()).toEqual(['b', 'a']);
      expect(world.logged).toMatchObject([{ session_id: 'odd' }]);
    },
  );

  test('stops the projector if it is of a newer format', async () => {
    const world = await openWorld('sqlite');
    const { projector, run } = await world.reader();
    await world.append('a', { v: 2 });
    await expect(run()).rejects.toThrow(/format version 2.*Upgrade Storylines/);
    expect(projector.healthy).toBe(false);
  });
});

test('timers and waiting messages are due from the state, and no longer once it moves on', async () => {
  const world = await openWorld('sqlite');
  const { projector, readModel } = await world.reader();
  const timeout = (key: string, after: string) => ({ kind: 'timeout', key, after, to_node_key: 'done' });
  const ai = { kind: 'ai', key: 'ok', ai_criteria: 'ok', to_node_key: 'done' };
  await world.start('a', sketch([step('ask', ai, timeout('late', 'PT2S'), timeout('soon', 'PT1S')), end('done')]));
  await world.send('a', { type: 'SubmitInput', text: 'hello' });
  const due = async () => {
    await projector.catchUp();
    return Promise.all((['timer', 'input'] as const).map((kind) => readModel.due(kind, Infinity, undefined, 9)));
  };
  expect(await due()).toEqual([[{ sessionId: 'a', at: world.now + 1000 }], [{ sessionId: 'a', at: world.now }]]);
  await world.send('a', { type: 'CancelSession' });
  expect(await due()).toEqual([[], []]);
});

test('a page whose sessions are too large to hold together is projected in parts', async () => {
  const world = await openWorld('sqlite');
  const ids = Array.from({ length: 70 }, (_, index) => `s${index}`);
  for (const id of ids) await world.start(id, VISA, { data: { scan: 'x'.repeat(255_000) } });
  await (await world.reader()).projector.catchUp();
  for (const id of ids) await world.send(id, { type: 'CancelSession' });
  const reader = await world.reader();
  const commit = jest.spyOn(reader.readModel, 'commit');
  await reader.projector.catchUp();
  expect(commit.mock.calls.map(([, , { rows }]) => rows.length)).toEqual([18, 52]);
  expect(await reader.ids({ status: 'cancelled' })).toHaveLength(70);
});
