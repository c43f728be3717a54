import { describe, expect, test } from '@jest/globals';
import { compile } from '#engine';
import { type Bug, type Counts, simulate } from './simulate.js';

const COMMANDS = 500;
const SEEDS = [1, 2, 3, 4, 5, 6];

const FAULTS = ['crashes', 'lost requests', 'lost acknowledgements', 'late requests', 'conflicts', 'clock jumps'];
const WORK = ['JoinFired', 'BranchAdded', 'InputJudged', 'SessionErased', 'timeouts taken', 'rebuilds'];
const REPEATS = ['duplicate answers', 'command_id_reused', 'stale_visit'];

test('runtimes that share a store break no invariant under crashes, lost messages and clock jumps', async () => {
  const counts: Counts = {};
  for (const seed of SEEDS) await simulate(seed, COMMANDS, counts);
  expect([...FAULTS, ...WORK, ...REPEATS].filter((name) => !counts[name])).toEqual([]);
});

test('the same seed gives the same run, and another seed another', async () => {
  const first = await simulate(7, COMMANDS);
  const [again, other] = await Promise.all([simulate(7, COMMANDS), simulate(8, COMMANDS)]);
  expect(again).toBe(first);
  expect(other).not.toBe(first);
});

/** Lets `change` spoil a session's stream each time that one part of the runtime takes it up. */
function spoiling(part: 'commands' | 'timers', change: (stream) => void): Bug {
  return {
    runtime({ services }) {
      const run = (id, work) => services.lanes.run(id, (stream) => (change(stream), work(stream)));
      Object.assign(services[part], { lanes: { run } });
    },
  };
}

const joinsOneBranchEarly: Bug = {
  runtime({ services: { parts } }) {
    parts.graphs.compiled = async (hash) => {
      const graph = await parts.graphs.load(hash);
      for (const { parallel } of graph.nodes) if (parallel?.branches?.length === 3) parallel.needed ??= 2;
      return compile(graph);
    };
  },
};

const forgetsCommandIds = spoiling('commands', (stream) => stream.answered.clear());

const forgetsReminders = spoiling('timers', ({ session }) => {
  for (const position of [session.root, ...session.branches.values()]) position.takenTimeouts = [];
});

const acknowledgesAConflict: Bug = {
  store(store) {
    const append = store.append.bind(store);
    store.append = async (stream, record) => (await append(stream, record)) || stream.startsWith('session-');
  },
};

const projectsNoTimers: Bug = {
  readModel(readModel) {
    const commit = readModel.commit.bind(readModel);
    readModel.commit = (from, progress, changes) =>
      commit(from, progress, { ...changes, rows: changes.rows.map((row) => ({ ...row, timerAt: null })) });
  },
};

describe('the simulation fails, and names its seed, on a runtime that', () => {
  test.each([
    ['joins one branch early', joinsOneBranchEarly, 'joined early'],
    ['forgets which commands it has answered', forgetsCommandIds, 'was answered twice|already had an answer'],
    ['forgets which reminders it has sent', forgetsReminders, 'taken twice in one visit'],
    ['acknowledges an append that lost a race', acknowledgesAConflict, 'not in the store|not remembered|as a dup'],
    ['leaves timers out of the read model', projectsNoTimers, 'was lost'],
  ])('%s', async (_name, bug, finding) => {
    const search = async () => {
      for (let seed = 1; seed <= 20; seed++) await simulate(seed, COMMANDS, {}, bug);
    };
    await expect(search()).rejects.toThrow(new RegExp(`^Seed (\\d+): .*(${finding})[^]*--seed \\1 `));
  });
});
