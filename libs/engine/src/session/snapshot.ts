import { deepFreeze } from '../json.js';
import { DIRECT } from './journal.js';
import { standOnNode } from './positions.js';
import { type Fork, newBranch, newSession, NONE, type Position, type Session } from './state.js';

// Tuples keep the read model small. A snapshot is never the truth: if this layout changes, the read model is rebuilt.

type Stay = [
  node: string,
  visit: number,
  arrivedAt: number,
  enteredAt: number,
  takenTimeouts: Position['takenTimeouts'],
  refusedTimeouts: Position['refusedTimeouts'],
  closedForks: Position['closedForks'],
  fork: [quorum: number | null, branches: PositionSnapshot[]] | null,
];

type PositionSnapshot = [address: string | null, status: Position['status'], evidenceAfter: number, stay?: Stay];

/** A session's state as plain JSON. Equal states give equal JSON text. */
export type Snapshot = [
  status: Session['status'],
  seq: number,
  storyline: string,
  version: number,
  graphHash: string,
  agentName: string,
  subject: string | null,
  data: Session['data'],
  dataSeq: number,
  startedAt: number,
  updatedAt: number,
  refusals: number,
  pendingInputs: Session['pendingInputs'],
  root: PositionSnapshot,
];

function savePosition(position: Position): PositionSnapshot {
  const { address, status, evidenceAfter, fork } = position;
  if (status !== 'active') return [address, status, evidenceAfter];
  const { node, visit, arrivedAt, enteredAt, takenTimeouts, refusedTimeouts, closedForks } = position;
  const inner: Stay[7] = fork ? [fork.quorum ?? null, fork.branches.map(savePosition)] : null;
  const stay: Stay = [node, visit, arrivedAt, enteredAt, takenTimeouts, refusedTimeouts, closedForks, inner];
  return [address, status, evidenceAfter, stay];
}

function restorePosition(
  session: Session,
  position: Position,
  [, status, evidenceAfter, stay]: PositionSnapshot,
): void {
  position.status = status;
  position.evidenceAfter = evidenceAfter;
  if (!stay) return;
  const [node, visit, arrivedAt, enteredAt, takenTimeouts, refusedTimeouts, closedForks, inner] = stay;
  Object.assign(position, { node, visit, arrivedAt, enteredAt, takenTimeouts, refusedTimeouts, closedForks });
  if (!inner) return;
  const fork: Fork = { node, owner: position, quorum: inner[0] ?? undefined, branches: NONE, completed: 0 };
  position.fork = fork;
  fork.branches = inner[1].map((saved) => {
    const branch = newBranch(saved[0] ?? '', fork, 0);
    restorePosition(session, branch, saved);
    session.branches.set(branch.address, branch);
    if (branch.status === 'active') standOnNode(session, branch, DIRECT);
    if (branch.status === 'completed') fork.completed++;
    return branch;
  });
}

export function toSnapshot(session: Session): Snapshot {
  return [
    session.status,
    session.seq,
    session.storyline,
    session.version,
    session.graphHash,
    session.agentName,
    session.subject ?? null,
    session.data,
    session.dataSeq,
    session.startedAt,
    session.updatedAt,
    session.refusals,
    session.pendingInputs,
    savePosition(session.root),
  ];
}

export function fromSnapshot(id: string, snapshot: Snapshot): Session {
  const [status, seq, storyline, version, graphHash, agentName, subject, data, ...rest] = snapshot;
  const [dataSeq, startedAt, updatedAt, refusals, pendingInputs, root] = rest;
  const session = Object.assign(newSession(id), { status, seq, storyline, version, graphHash, agentName });
  Object.assign(session, { subject: subject ?? undefined, data: deepFreeze(data), dataSeq });
  Object.assign(session, { startedAt, updatedAt, refusals, pendingInputs });
  restorePosition(session, session.root, root);
  return session;
}
