import type { JsonObject } from '../json.js';
import type { BranchStatus, SessionStatus } from '../schema/view.js';
import { splitAddress } from './address.js';

/** Where the session's top level, or one branch, stands. Times are ms since the epoch. */
export interface Position {
  readonly address: string | null;
  /** The fork that this branch belongs to. */
  readonly parent: Fork | undefined;
  status: BranchStatus;
  /** Empty until the branch is entered. */
  node: string;
  /** The seq of the event that began this stay on the node. */
  visit: number;
  arrivedAt: number;
  enteredAt: number;
  /** Messages up to this seq are no evidence for this stay. */
  evidenceAfter: number;
  /** The fork that is open on its node. */
  fork: Fork | undefined;
  /** Timeouts of this visit that were taken. */
  takenTimeouts: readonly string[];
  /** Timeouts of this visit that were refused, each with the session's `dataSeq` then. */
  refusedTimeouts: readonly (readonly [exit: string, dataSeq: number])[];
  /** For `redo`: the branches that were complete when each of its forks last closed. */
  closedForks: readonly (readonly [node: string, completed: readonly string[]])[];
}

export interface Branch extends Position {
  readonly address: string;
  readonly parent: Fork;
  readonly key: string;
  readonly itemKey: string | undefined;
}

export interface Fork {
  readonly node: string;
  /** The position that stands on the parallel node. */
  readonly owner: Position;
  readonly quorum: number | undefined;
  /** In declared order. */
  branches: readonly Branch[];
  completed: number;
}

export interface PendingInput {
  seq: number;
  at: number;
  branch?: string;
}

/** A session's state. Only `evolve` changes it. */
export interface Session {
  readonly id: string;
  status: SessionStatus | 'new';
  seq: number;
  storyline: string;
  version: number;
  graphHash: string;
  agentName: string;
  subject: string | undefined;
  data: JsonObject;
  /** The seq of the last DataChanged. */
  dataSeq: number;
  startedAt: number;
  /** The time of the last event that was not a refusal. */
  updatedAt: number;
  refusals: number;
  /** Messages that wait for the judge, oldest first. */
  pendingInputs: readonly PendingInput[];
  root: Position;
  /** Every branch of every open fork, by address. */
  branches: Map<string, Branch>;
  /** The active branches on each node, by address. */
  standing: Map<string, Map<string, Branch>>;
}

export const NONE: readonly never[] = Object.freeze([]);

function newPosition(address: string | null, parent: Fork | undefined, evidenceAfter: number): Position {
  const parts = address === null ? undefined : splitAddress(address);
  // The top level gets a branch's members too, so that all positions have one shape.
  const position = {
    address,
    parent,
    key: parts?.key,
    itemKey: parts?.itemKey,
    status: parent ? ('pending' as const) : ('active' as const),
    node: '',
    visit: 0,
    arrivedAt: 0,
    enteredAt: 0,
    evidenceAfter,
    fork: undefined,
    takenTimeouts: NONE,
    refusedTimeouts: NONE,
    closedForks: NONE,
  };
  return position;
}

export function newBranch(address: string, parent: Fork, evidenceAfter: number): Branch {
  return newPosition(address, parent, evidenceAfter) as Branch;
}

const NO_DATA: JsonObject = Object.freeze({});

/** The state before a session's first event. */
export function newSession(id: string): Session {
  return {
    id,
    status: 'new',
    seq: 0,
    storyline: '',
    version: 0,
    graphHash: '',
    agentName: '',
    subject: undefined,
    data: NO_DATA,
    dataSeq: 0,
    startedAt: 0,
    updatedAt: 0,
    refusals: 0,
    pendingInputs: NONE,
    root: newPosition(null, undefined, 0),
    branches: new Map(),
    standing: new Map(),
  };
}

export function isBranch(position: Position): position is Branch {
  return position.parent !== undefined;
}

export function positionAt(session: Session, address: string | null): Position | undefined {
  return address === null ? session.root : session.branches.get(address);
}

export function neededBy(fork: Fork): number {
  return fork.quorum ?? fork.branches.length;
}

/** The positions that stand on a node, in declared order, outer first. */
export function activePositions(session: Session): Position[] {
  const found: Position[] = [];
  const visit = (position: Position): void => {
    found.push(position);
    for (const branch of position.fork?.branches ?? NONE) if (branch.status === 'active') visit(branch);
  };
  if (session.status === 'active') visit(session.root);
  return found;
}

/** The pending and active branches of a fork and of the forks inside it: in declared order, inner before outer. */
export function unfinishedBranches(fork: Fork | undefined, found: Branch[] = []): Branch[] {
  for (const branch of fork?.branches ?? NONE) {
    if (branch.status !== 'pending' && branch.status !== 'active') continue;
    unfinishedBranches(branch.fork, found).push(branch);
  }
  return found;
}
