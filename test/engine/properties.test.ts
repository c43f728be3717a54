import assert from 'node:assert/strict';
import { describe, expect, test } from '@jest/globals';
import {
  candidatesFor,
  decide,
  DEFAULT_LIMITS,
  evolve,
  fromSnapshot,
  GraphSchema,
  newSession,
  timerCommand,
  toSnapshot,
  validate,
  view,
  ViewSchema,
  waitingTimers,
} from '#engine';
import { EngineSession } from '../support/engine.js';
import { JoinObserver } from '../support/join-observer.js';
import { OFFICER, Random, randomCommand, randomGraph, randomStartData } from '../support/random-storyline.js';

// For a longer search: PROPERTY_SEEDS=20000 npm run jest -- test/engine/properties.test.ts
const SEEDS = Number(process.env.PROPERTY_SEEDS ?? 250);
const COMMANDS = 60;
const HOUR_MS = 3_600_000;

const stateOf = (session) => JSON.stringify(toSnapshot(session));
const same = (a, b) => assert.equal(JSON.stringify(a), JSON.stringify(b));

/** Random graphs' expressions are also JavaScript. Gives true, false, or undefined if it is neither. */
function truth(source: string, data, item) {
  const [variable, field] = source.split('.');
  const value = { data, item }[variable]?.[field];
  return typeof value === 'boolean' ? value : undefined;
}

function itemAt(address: string | null, data) {
  return data.people?.[/\[(\w+)\][^[]*$/.exec(address ?? '')?.[1] ?? ''];
}

function checkNoRuleIsLeft(observer: JoinObserver, data) {
  for (const [address, key] of observer.nodes) {
    const node = observer.node(key);
    for (const exit of node.exits!.filter(({ kind }) => kind === 'rule')) {
      const holds = truth(exit.when!, data, itemAt(address, data));
      assert.notEqual(holds, true, `rule ${exit.key} of ${key} is true`);
      if (holds === undefined && node.type !== 'parallel') break;
    }
  }
}

function checkForksFollowData(observer: JoinObserver, data) {
  for (const { node, owner, branches } of observer.forks.values()) {
    const required = observer.node(node).parallel!.branches!.flatMap((branch) => {
      const names = branch.for_each ? Object.keys(data.people).sort() : [undefined];
      return names.flatMap((name) => {
        const address = `${owner ? `${owner}/` : ''}${branch.key}${name ? `[${name}]` : ''}`;
        const holds = branch.when ? truth(branch.when, data, itemAt(address, data)) : true;
        assert.notEqual(holds, undefined, `${address} was decided on missing data`);
        if (branch.auto_enter) assert.notEqual(branches.get(address), 'pending', `${address} was not entered`);
        return holds ? [address] : [];
      });
    });
    same([...branches.keys()].sort(), required.sort());
  }
}

function checkViewMatchesEvents(observer: JoinObserver, shown) {
  const stays = [...shown.steps, ...shown.forks].map(({ branch, node }) => [branch, node]);
  same(stays.sort(), [...observer.nodes].sort());
  for (const fork of shown.forks) {
    const statuses = fork.branches.map(({ branch, status }) => [branch, status]);
    same(statuses, [...observer.forks.get(fork.branch)!.branches].sort());
  }
}

/** The caller's commands, and now and then a timer (due, early or stale) or a message and its verdict. */
function nextCommand(random: Random, engine: EngineSession, views, timers) {
  const { graph, session } = engine;
  if (session.status === 'new') {
    const data = random.chance(90) ? randomStartData(random) : {};
    return { type: 'StartSession', session_id: 's1', storyline: 'test', data };
  }
  const waiting = waitingTimers(graph, session).map((timer) => timerCommand(session, timer));
  timers.push(...waiting.slice(0, 1));
  if (timers.length > 0 && random.chance(12)) {
    engine.now += random.below(3) * HOUR_MS;
    return random.pick(waiting.length > 0 && random.chance(75) ? waiting : timers);
  }
  if (random.chance(6)) return { type: 'SubmitInput', session_id: 's1', text: 'here it is' };
  const [input] = session.pendingInputs;
  if (!input || random.chance(50)) return randomCommand(random, views.at(-1), views);
  const given = { at: engine.now, limits: DEFAULT_LIMITS, roles: [], hasJudge: true };
  const choices = random
    .some(candidatesFor(graph, session, input, given))
    .map(({ branch, node, visit, exits }) => ({ branch, node, visit, exit: random.pick(exits)?.exit, reason: 'so' }));
  const verdictWith = (choices): any => ({
    type: 'RecordVerdict',
    input: input.seq,
    verdict: { model: 'm', outcome: 'judged', reason: '', choices },
  });
  for (const choice of choices) {
    const [judged]: any[] = decide(graph, session, verdictWith([choice]), given).events;
    assert.doesNotMatch(
      judged.data.choices[0].refused ?? '',
      /stale|not_found|not_active/,
      'a candidate was not there',
    );
  }
  return verdictWith(choices);
}

function runSession(seed: number, rich: boolean, seen: Set<string>) {
  const random = new Random(seed);
  const graph = GraphSchema.parse(randomGraph(random, { rich }));
  same(validate(graph).errors, []);
  const engine = new EngineSession(graph);
  const observer = new JoinObserver(graph);
  const replayed = newSession('s1');
  const views: any[] = [];
  const timers: any[] = [];

  for (let step = 0; step < COMMANDS && !observer.ended; step++) {
    const before = stateOf(engine.session);
    const command: any = nextCommand(random, engine, views, timers);
    const roles = random.chance(50) ? [OFFICER] : [];
    const start = { version: 1, graph_hash: 'hash', agent_name: 'Test' };
    const given = { at: engine.now, roles, limits: DEFAULT_LIMITS, hasJudge: true, start };
    const { data: dataBefore } = engine.session;

    const restored = fromSnapshot('s1', JSON.parse(before));
    const decided = decide(engine.graph, restored, command, given);
    assert.equal(stateOf(restored), before, 'deciding changed the state');
    assert.equal(stateOf(engine.session), before, 'listing candidates changed the state');

    const { events, code, detail } = engine.execute(command, given);
    same([decided.events, decided.refusal?.detail], [events, detail]);
    for (const { type } of events) seen.add(type);
    if (code) seen.add(code);
    if (engine.session.status === 'new') continue;

    for (const event of JSON.parse(JSON.stringify(events))) {
      evolve(replayed, event, engine.now);
      // An audit can ask for the view at any event, also in the middle of a command.
      view(engine.graph, replayed, engine.now);
    }
    assert.equal(stateOf(replayed), stateOf(engine.session), 'replay differs from the live state');
    const shown = engine.view();
    same(view(engine.graph, replayed, engine.now), shown);
    same(view(engine.graph, fromSnapshot('s1', JSON.parse(stateOf(engine.session))), engine.now), shown);

    if (code) {
      same(
        events.map(({ type }) => type),
        ['CommandRefused'],
      );
      const setAside = { seq: 0, ...(command.type === 'FireTimer' && { deadlines: [] }) };
      same({ ...shown, ...setAside }, { ...views.at(-1), ...setAside });
    }
    if (rich && roles.length === 0) assert.equal(shown.data.signed, dataBefore.signed, 'protected data changed');
    views.push(shown);

    observer.observe(events);
    if (observer.ended) continue;
    checkViewMatchesEvents(observer, shown);
    checkNoRuleIsLeft(observer, shown.data);
    checkForksFollowData(observer, shown.data);
  }
  if (views.length > 0) ViewSchema.parse(views.at(-1));
}

const PLAIN = [
  ...['JoinFired', 'BranchCancelled', 'BranchReopened', 'SessionCompleted', 'SessionAborted', 'InputJudged'],
  ...['stale_visit', 'join_is_automatic', 'ambiguous_branch', 'node_not_active', 'branch_already_completed'],
];
const RICH = [
  ...['BranchAdded', 'BranchRemoved', 'exit_is_automatic', 'condition_not_met', 'not_permitted'],
  ...['expression_failed', 'too_few_items', 'quorum_unreachable'],
];

describe('on random storylines, after every command, joins keep their promise and replay equals the live state', () => {
  test.each([
    ['plain', false, PLAIN],
    ['with data, rules and time', true, [...PLAIN, ...RICH]],
  ])('%s', (_name, rich, expected) => {
    const seen = new Set<string>();
    for (let seed = 1; seed <= SEEDS; seed++) {
      try {
        runSession(seed, rich, seen);
      } catch (error: any) {
        throw new Error(`Seed ${seed}: ${error.message}`, { cause: error });
      }
    }
    expect(expected.filter((name) => !seen.has(name))).toEqual([]);
  });
});

describe('the observer notices', () => {
  const graph = GraphSchema.parse({
    nodes: [
      { node_key: 'P', type: 'parallel', parallel: { branches: [] }, exits: [{ to_node_key: 'J' }] },
      { node_key: 'a1', exits: [{ to_node_key: 'P' }] },
      { node_key: 'J' },
    ],
  });
  const opened = [
    { type: 'SessionStarted', data: { node: 'P' } },
    { type: 'ForkOpened', data: { node: 'P', branch: null, branches: ['a'] } },
    { type: 'BranchEntered', data: { branch: 'a', node: 'a1' } },
  ];
  const returned = { type: 'ExitTaken', data: { node: 'a1', exit: 'P', to: 'P', branch: 'a' } };
  const completed = { type: 'BranchCompleted', data: { branch: 'a' } };
  const joined = { type: 'JoinFired', data: { node: 'P', to: 'J', branch: null } };

  test.each([
    ['joined early', [joined]],
    ['overdue', [returned, completed]],
    ['joined while it was not open', [returned, completed, joined, joined]],
    ['completed away from its fork', [completed]],
    ['completed past an open fork', [{ type: 'SessionCompleted', data: { node: 'J' } }]],
  ])('%s', (message, events) => {
    expect(() => new JoinObserver(graph).observe([...opened, ...events] as any)).toThrow(message);
  });
});
