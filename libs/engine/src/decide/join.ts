import { forkOf } from '../compile.js';
import { type Fork, neededBy, unfinishedBranches } from '../session/state.js';
import { arrive } from './arrive.js';
import type { Draft } from './draft.js';
import { cancelBranches } from './fork.js';

/** Every branch is complete, or as many as the author's `needed`. */
export function canJoin(fork: Fork): boolean {
  return fork.completed >= neededBy(fork);
}

/**
 * The only place where JoinFired is decided, and no command leads here: only `settle` does, once `canJoin`.
 * JoinFired closes the fork, so an opening joins at most once.
 */
export function join(draft: Draft, fork: Fork): void {
  cancelBranches(draft, unfinishedBranches(fork));
  const to = forkOf(draft.graph, fork.node).joinTarget;
  draft.emit({ type: 'JoinFired', data: { node: fork.node, to, branch: fork.owner.address } });
  arrive(draft, fork.owner);
}
