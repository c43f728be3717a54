import { deepFreeze, mergePatch } from '../json.js';
import type { EngineEvent, EventData } from '../schema/event.js';
import type { SessionStatus } from '../schema/view.js';
import { splitAddress } from './address.js';
import { DIRECT, type Journal } from './journal.js';
import { closeFork, evidenceStart, moveTo, setBranchStatus } from './positions.js';
import { type Fork, newBranch, newSession, NONE, positionAt, type Session } from './state.js';

/** The events cannot have come from the engine in this order. */
export class BrokenHistory extends Error {
  override readonly name = 'BrokenHistory';
}

function open<T>(found: T | undefined): T {
  if (found === undefined) throw new BrokenHistory('An event names a branch or a fork that is not open.');
  return found;
}

function start(session: Session, data: EventData<'SessionStarted'>, at: number, journal: Journal): void {
  journal.set(session, 'status', 'active');
  journal.set(session, 'storyline', data.storyline);
  journal.set(session, 'version', data.version);
  journal.set(session, 'graphHash', data.graph_hash);
  journal.set(session, 'agentName', data.agent_name);
  journal.set(session, 'subject', data.subject);
  journal.set(session, 'startedAt', at);
  if (data.data) journal.set(session, 'data', deepFreeze(data.data));
  moveTo(session, session.root, data.node, at, journal);
}

function openFork(session: Session, data: EventData<'ForkOpened'>, journal: Journal): void {
  const owner = open(positionAt(session, data.branch));
  // A redo rejects what was sent before it, as a reopening does.
  if (data.completed) journal.set(owner, 'evidenceAfter', session.seq);
  const quorum = data.quorum ? data.needed : undefined;
  const fork: Fork = { node: data.node, owner, quorum, branches: NONE, completed: 0 };
  fork.branches = data.branches.map((address) => newBranch(address, fork, owner.evidenceAfter));
  for (const branch of fork.branches) journal.put(session.branches, branch.address, branch);
  for (const address of data.completed ?? NONE) {
    setBranchStatus(session, open(session.branches.get(address)), 'completed', journal);
  }
  journal.set(owner, 'fork', fork);
  journal.set(owner, 'visit', session.seq);
}

function addBranch(session: Session, data: EventData<'BranchAdded'>, journal: Journal): void {
  const fork = open(positionAt(session, splitAddress(data.branch).owner)?.fork);
  const branch = newBranch(data.branch, fork, evidenceStart(session, fork.owner));
  journal.set(fork, 'branches', fork.branches.toSpliced(data.index, 0, branch));
  journal.put(session.branches, branch.address, branch);
}

function removeBranch(session: Session, address: string, journal: Journal): void {
  const branch = open(session.branches.get(address));
  const { parent } = branch;
  setBranchStatus(session, branch, 'cancelled', journal);
  journal.set(parent, 'branches', parent.branches.toSpliced(parent.branches.indexOf(branch), 1));
  journal.put(session.branches, address, undefined);
}

function takeExit(session: Session, data: EventData<'ExitTaken'>, at: number, journal: Journal): void {
  let position = open(positionAt(session, data.branch));
  if (data.to === null) {
    if (data.kind === 'timeout') journal.set(position, 'takenTimeouts', [...position.takenTimeouts, data.exit]);
    return;
  }
  if (data.left_fork !== undefined) {
    position = open(position.fork ?? position.parent).owner;
    closeFork(session, position, journal);
  }
  // A node that a rule leaves on arrival only routes, so what was evidence there still is.
  const { evidenceAfter, arrivedAt } = position;
  moveTo(session, position, data.to, at, journal);
  if (data.kind === 'rule' && data.left_fork === undefined && arrivedAt === at) {
    journal.set(position, 'evidenceAfter', evidenceAfter);
  }
}

function end(session: Session, status: SessionStatus, node: string, journal: Journal): void {
  closeFork(session, session.root, journal);
  journal.set(session.root, 'node', node);
  journal.set(session.root, 'closedForks', NONE);
  journal.set(session, 'pendingInputs', NONE);
  journal.set(session, 'status', status);
}

function noteRefusal(session: Session, data: EventData<'CommandRefused'>, journal: Journal): void {
  journal.set(session, 'refusals', session.refusals + 1);
  if (data.command !== 'FireTimer') return;
  const position = open(positionAt(session, data.branch ?? null));
  const others = position.refusedTimeouts.filter(([exit]) => exit !== data.exit);
  journal.set(position, 'refusedTimeouts', [...others, [open(data.exit), session.dataSeq]]);
}

/** The same state follows whether the earlier events were applied first or are already gone. */
function erase(session: Session, data: EventData<'SessionErased'>, at: number): void {
  const { storyline, version, agent_name: agentName } = data;
  const kept = {
    status: 'erased',
    seq: data.last_seq + 1,
    storyline,
    version,
    agentName,
    startedAt: at,
    updatedAt: at,
  };
  Object.assign(session, newSession(session.id), kept);
}

/**
 * Applies the next event to a session, in place. It needs no graph, and its cost does not grow with a fork's
 * width or the session's length. `at` is the event's recorded time.
 */
export function evolve(session: Session, { type, data }: EngineEvent, at: number, journal: Journal = DIRECT): void {
  journal.set(session, 'seq', session.seq + 1);
  if (type === 'CommandRefused') return noteRefusal(session, data, journal);
  if (session.updatedAt !== at) journal.set(session, 'updatedAt', at);
  switch (type) {
    case 'SessionStarted':
      return start(session, data, at, journal);
    case 'ForkOpened':
      return openFork(session, data, journal);
    case 'BranchEntered':
      return moveTo(session, open(session.branches.get(data.branch)), data.node, at, journal);
    case 'ExitTaken':
      return takeExit(session, data, at, journal);
    case 'BranchCompleted':
      return setBranchStatus(session, open(session.branches.get(data.branch)), 'completed', journal);
    case 'BranchCancelled': {
      // After an exit that left its fork, the branch is already gone.
      const branch = session.branches.get(data.branch);
      return branch && setBranchStatus(session, branch, 'cancelled', journal);
    }
    case 'BranchReopened': {
      const branch = open(session.branches.get(data.branch));
      journal.set(branch, 'evidenceAfter', session.seq);
      return setBranchStatus(session, branch, 'pending', journal);
    }
    case 'BranchAdded':
      return addBranch(session, data, journal);
    case 'BranchRemoved':
      return removeBranch(session, data.branch, journal);
    case 'JoinFired': {
      const { owner } = open(positionAt(session, data.branch)?.fork);
      closeFork(session, owner, journal);
      return moveTo(session, owner, data.to, at, journal);
    }
    case 'DataChanged':
      journal.set(session, 'dataSeq', session.seq);
      return journal.set(session, 'data', deepFreeze(mergePatch(session.data, data.patch)));
    case 'InputReceived': {
      const input = { seq: session.seq, at, ...(data.branch !== undefined && { branch: data.branch }) };
      return journal.set(session, 'pendingInputs', [...session.pendingInputs, input]);
    }
    case 'InputJudged': {
      const others = session.pendingInputs.filter(({ seq }) => seq !== data.input);
      return journal.set(session, 'pendingInputs', others);
    }
    case 'SessionCompleted':
      return end(session, 'completed', data.node, journal);
    case 'SessionAborted':
      return end(session, 'aborted', data.node, journal);
    case 'SessionCancelled':
      return end(session, 'cancelled', '', journal);
    case 'SessionErased':
      return erase(session, data, at);
    default:
      throw new BrokenHistory(`${JSON.stringify(type satisfies never)} is not a type of event.`);
  }
}
