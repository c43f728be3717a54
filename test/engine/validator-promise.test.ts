import { expect, test } from '@jest/globals';
import {
  activePositions,
  compile,
  DEFAULT_LIMITS,
  execute,
  fromSnapshot,
  newSession,
  timerCommand,
  toSnapshot,
  validate,
  view,
  waitingTimers,
  type Graph,
  type Position,
  type Session,
} from '#engine';
import { Random } from '../support/random-storyline.js';
import { smallGraph } from '../support/small-graph.js';

const GRAPHS = Number(process.env.VALIDATOR_GRAPHS ?? 600);
const DAY_MS = 86_400_000;
const MOST_STATES = 400;

/** All that decides what can happen next: no seq, visit or time. */
function shapeOf({ status, node, fork, closedForks, takenTimeouts }: Position): unknown {
  return status === 'active' ? [node, closedForks.toSorted(), takenTimeouts, fork?.branches.map(shapeOf)] : status;
}

/** The open forks, by the address of the position on each. A fork that is opened again is another object. */
const forksOf = (session: Session) => activePositions(session).flatMap(({ fork }) => fork ?? []);

/** Tries every command but CancelSession in every state of the real engine. Gives the states that have no way to an end. */
function stuckStates(graph: Graph): string[] | 'too many states' {
  const compiled = compile(graph);
  const sources = new Map<string, Set<string>>();
  const queue: [string, Session][] = [];
  const send = (from: string, before: Session, command: any) => {
    const session = fromSnapshot('s', toSnapshot(before));
    const open = forksOf(session);
    const start = { version: 1, graph_hash: '', agent_name: 'A' };
    const given = { at: before.updatedAt + 2 * DAY_MS, roles: [], limits: DEFAULT_LIMITS, hasJudge: false, start };
    const { events, refusal } = execute(compiled, session, { session_id: 's', ...command }, given);
    expect(refusal?.detail).toBeUndefined();
    for (const fork of open.filter((it) => !forksOf(session).includes(it))) checkClosing(graph, fork, events);
    const state = session.status === 'active' ? JSON.stringify([shapeOf(session.root), session.data]) : 'ended';
    if (!sources.has(state) && state !== 'ended') queue.push([state, session]);
    sources.set(state, (sources.get(state) ?? new Set<string>()).add(from));
  };

  send('new', newSession('s'), { type: 'StartSession', storyline: 'k' });
  for (const [state, session] of queue) {
    if (queue.length > MOST_STATES) return 'too many states';
    for (const { command } of view(compiled, session, 0).options) send(state, session, command);
    for (const timer of waitingTimers(compiled, session)) send(state, session, timerCommand(session, timer));
    for (const { node, fork } of activePositions(session)) {
      const rules = exitsOf(graph, node).filter(({ kind }) => kind === 'rule');
      for (const { label } of rules) send(state, session, { type: 'SetData', data: { go: label } });
      const completed = fork?.branches.filter(({ status }) => status === 'completed') ?? [];
      for (const { address } of completed) send(state, session, { type: 'ReopenBranch', branch: address });
    }
  }
  const canEnd = new Set(['ended']);
  for (const state of canEnd) for (const source of sources.get(state) ?? []) canEnd.add(source);
  return queue.map(([state]) => state).filter((state) => !canEnd.has(state));
}

const exitsOf = (graph: Graph, key: string) => graph.nodes.find(({ node_key }) => node_key === key)?.exits ?? [];

/** A fork closed: it or a fork around it must have joined or been left on purpose, or else the session was aborted. */
function checkClosing(graph: Graph, fork: NonNullable<Position['fork']>, events: any[]) {
  const around: string[] = [];
  for (let it: Position['fork'] = fork; it; it = it.owner.parent) around.push(it.node);
  const isOnPurpose = ({ node, exit, left_fork }: any) => {
    const { leaves_fork, kind } = exitsOf(graph, node).find(({ label }) => label === exit) ?? {};
    return around.includes(left_fork) && (leaves_fork || (kind && node === left_fork));
  };
  const closes = ({ type, data }: any) =>
    type === 'SessionAborted' ||
    (type === 'JoinFired' && around.includes(data.node)) ||
    (type === 'ExitTaken' && isOnPurpose(data));
  expect(events.some(closes)).toBe(true);
}

test('in a graph with no errors, the engine always has a way to an end and no fork closes by accident', () => {
  let searched = 0;
  for (let seed = 1; seed <= GRAPHS; seed++) {
    const graph = smallGraph(new Random(seed));
    if (!validate(graph).valid) continue;
    let stuck;
    try {
      stuck = stuckStates(graph);
    } catch (cause) {
      throw new Error(`seed ${seed}: ${String(cause)}`, { cause });
    }
    if (stuck === 'too many states') continue;
    expect({ seed, stuck }).toEqual({ seed, stuck: [] });
    searched++;
  }
  expect(searched).toBeGreaterThan(GRAPHS / 10);
}, 600_000);
