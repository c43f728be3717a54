import { type CompiledFork, forkOf } from '../compile.js';
import type { EventData } from '../schema/event.js';
import { splitAddress } from '../session/address.js';
import { type Branch, type Position, unfinishedBranches } from '../session/state.js';
import type { Draft } from './draft.js';
import { requiredBranches } from './required-branches.js';

/** Each opening starts empty, except that a `redo` keeps the other branches that were complete last time. */
export function openFork(draft: Draft, owner: Position, fork: CompiledFork, redo?: readonly string[]): void {
  const branches = requiredBranches(draft, owner, fork);
  const data: EventData<'ForkOpened'> = {
    node: owner.node,
    branch: owner.address,
    branches,
    needed: fork.quorum ?? branches.length,
  };
  if (fork.quorum !== undefined) data.quorum = true;
  if (redo) {
    const before = new Set(owner.closedForks.find(([node]) => node === owner.node)?.[1]);
    data.completed = branches.filter((address) => before.has(address) && !redo.includes(splitAddress(address).key));
  }
  draft.emit({ type: 'ForkOpened', data });
}

export function cancelBranches(draft: Draft, branches: readonly Branch[]): void {
  for (const { address } of branches) draft.emit({ type: 'BranchCancelled', data: { branch: address } });
}

/** Brings the branches of every open fork at or inside `owner` in line with the data, outer forks first. */
export function followData(draft: Draft, owner: Position): void {
  const { fork } = owner;
  if (!fork) return;
  const definition = forkOf(draft.graph, fork.node);
  if (definition.followsData) {
    const required = requiredBranches(draft, owner, definition);
    const isRequired = new Set(required);
    for (const branch of fork.branches) {
      if (isRequired.has(branch.address)) continue;
      cancelBranches(draft, unfinishedBranches(branch.fork));
      draft.emit({ type: 'BranchRemoved', data: { branch: branch.address } });
    }
    for (const [index, branch] of required.entries()) {
      if (!draft.session.branches.has(branch)) draft.emit({ type: 'BranchAdded', data: { branch, index } });
    }
  }
  for (const branch of fork.branches) followData(draft, branch);
}
