import type { BranchStatus } from '../schema/view.js';
import type { Journal } from './journal.js';
import { type Branch, isBranch, NONE, type Position, type Session } from './state.js';

// The writes that keep a session's tree of positions and its two indexes in step.

export function standOnNode(session: Session, branch: Branch, journal: Journal): void {
  let onNode = session.standing.get(branch.node);
  if (!onNode) journal.put(session.standing, branch.node, (onNode = new Map<string, Branch>()));
  journal.put(onNode, branch.address, branch);
}

function leaveNode(session: Session, branch: Branch, journal: Journal): void {
  const onNode = branch.status === 'active' ? session.standing.get(branch.node) : undefined;
  if (onNode) journal.put(onNode, branch.address, undefined);
}

/**
 * A message that is still to be judged counts as new: its sender could not know that the session would move on first.
 * What was already ruled out for `position`, by a reopening or a redo, stays out.
 */
export function evidenceStart(session: Session, position: Position): number {
  return Math.max(position.evidenceAfter, (session.pendingInputs[0]?.seq ?? session.seq + 1) - 1);
}

/** Begins a visit, which is named by the seq of the event being applied. */
export function moveTo(session: Session, position: Position, node: string, at: number, journal: Journal): void {
  if (isBranch(position)) leaveNode(session, position, journal);
  if (position.status === 'pending') {
    journal.set(position, 'status', 'active');
    journal.set(position, 'enteredAt', at);
  } else {
    journal.set(position, 'evidenceAfter', evidenceStart(session, position));
  }
  journal.set(position, 'node', node);
  journal.set(position, 'visit', session.seq);
  journal.set(position, 'arrivedAt', at);
  if (position.takenTimeouts.length > 0) journal.set(position, 'takenTimeouts', NONE);
  if (position.refusedTimeouts.length > 0) journal.set(position, 'refusedTimeouts', NONE);
  if (isBranch(position)) standOnNode(session, position, journal);
}

/** Takes a branch off its node, closing any fork that is open there. */
export function setBranchStatus(
  session: Session,
  branch: Branch,
  status: Exclude<BranchStatus, 'active'>,
  journal: Journal,
): void {
  closeFork(session, branch, journal);
  leaveNode(session, branch, journal);
  const gained = Number(status === 'completed') - Number(branch.status === 'completed');
  if (gained !== 0) journal.set(branch.parent, 'completed', branch.parent.completed + gained);
  journal.set(branch, 'status', status);
  if (branch.closedForks.length > 0) journal.set(branch, 'closedForks', NONE);
}

export function closeFork(session: Session, owner: Position, journal: Journal): void {
  const { fork } = owner;
  if (!fork) return;
  const completed: string[] = [];
  for (const branch of fork.branches) {
    if (branch.status === 'completed') completed.push(branch.address);
    else setBranchStatus(session, branch, 'cancelled', journal);
    journal.put(session.branches, branch.address, undefined);
  }
  const others = owner.closedForks.filter(([node]) => node !== fork.node);
  journal.set(owner, 'closedForks', [...others, [fork.node, completed]]);
  journal.set(owner, 'fork', undefined);
}
