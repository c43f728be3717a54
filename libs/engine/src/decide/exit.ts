import { type CompiledExit, nodeOf, proven } from '../compile.js';
import type { EventData } from '../schema/event.js';
import { NONE, type Position, unfinishedBranches } from '../session/state.js';
import { arrive } from './arrive.js';
import { patchData } from './data.js';
import type { Draft } from './draft.js';
import { cancelBranches, followData } from './fork.js';

/** Takes an exit that has passed every check. */
export function takeExit(draft: Draft, position: Position, exit: CompiledExit, reason?: string): void {
  const left = exit.effect === 'leave' ? proven(position.fork ?? position.parent) : undefined;
  const cancelled = left ? unfinishedBranches(left) : NONE;
  const data: EventData<'ExitTaken'> = {
    node: position.node,
    exit: exit.name,
    to: exit.to ?? null,
    branch: position.address,
    reason: reason ?? null,
  };
  if (exit.kind !== 'manual') data.kind = exit.kind;
  if (left) data.left_fork = left.node;
  draft.emit({ type: 'ExitTaken', data });
  // When a thousand branches take one exit, only the first `set` changes anything, and the rest cost nothing.
  const changed = exit.set !== undefined && patchData(draft, exit.set);
  cancelBranches(draft, cancelled);

  const ends = exit.to !== undefined && nodeOf(draft.graph, exit.to).isTerminal;
  if (changed && !ends) followData(draft, draft.session.root);
  // The exit's own `set` may have removed the branch that took it.
  const moved = left?.owner ?? position;
  if (exit.to !== undefined && moved.status === 'active') arrive(draft, moved, exit.redo);
  if (changed) draft.unsettleAll();
}
