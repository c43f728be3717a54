import { nodeOf } from '../compile.js';
import type { EventData } from '../schema/event.js';
import { type Branch, isBranch, type Position, unfinishedBranches } from '../session/state.js';
import type { Draft } from './draft.js';
import { cancelBranches, openFork } from './fork.js';

/** All that follows from a position having just reached its node. */
export function arrive(draft: Draft, position: Position, redo?: readonly string[]): void {
  if (isBranch(position) && position.node === position.parent.node) {
    draft.emit({ type: 'BranchCompleted', data: { branch: position.address } });
    draft.unsettled.push({ position: position.parent.owner, deep: false });
    return;
  }
  const node = nodeOf(draft.graph, position.node);
  if (node.isTerminal) {
    cancelBranches(draft, unfinishedBranches(draft.session.root.fork));
    const type = node.isAbort || isBranch(position) ? 'SessionAborted' : 'SessionCompleted';
    draft.emit({ type, data: { node: node.key } });
    return;
  }
  if (node.fork) openFork(draft, position, node.fork, redo);
  draft.unsettled.push({ position, deep: true });
}

export function enterBranch(draft: Draft, branch: Branch): void {
  const node = nodeOf(draft.graph, draft.definitionOf(branch).to);
  // A visit to a parallel node is named by its ForkOpened, which comes next.
  const visit = draft.session.seq + (node.fork ? 2 : 1);
  const data: EventData<'BranchEntered'> = { branch: branch.address, node: node.key, visit };
  if (branch.itemKey !== undefined) data.item = draft.itemAround(branch)?.item;
  draft.emit({ type: 'BranchEntered', data });
  arrive(draft, branch);
}
