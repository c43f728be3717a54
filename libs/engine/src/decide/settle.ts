import { leadingRule } from '../session/rules.js';
import type { Fork, Position } from '../session/state.js';
import { enterBranch } from './arrive.js';
import type { Draft } from './draft.js';
import { takeExit } from './exit.js';
import { canJoin, join } from './join.js';

function takeTrueRule(draft: Draft, position: Position): boolean {
  const leading = leadingRule(draft, position);
  if (!leading || leading.error !== undefined) return false;
  takeExit(draft, position, leading.rule);
  return true;
}

/** Rules come first: takes a true rule on the position's node or on a fork around it, outermost first. */
export function takeRuleInstead(draft: Draft, position: Position): boolean {
  return (
    (position.parent !== undefined && takeRuleInstead(draft, position.parent.owner)) || takeTrueRule(draft, position)
  );
}

function settleBranches(draft: Draft, fork: Fork): void {
  const { length } = draft.unsettled;
  for (const branch of fork.branches) {
    if (branch.status === 'pending' && draft.definitionOf(branch).autoEnter) enterBranch(draft, branch);
  }
  // Entering queued them in the wrong order, and without the branches that were active already.
  draft.unsettled.length = length;
  for (const position of fork.branches.toReversed()) {
    if (position.status === 'active') draft.unsettled.push({ position, deep: true });
  }
}

/**
 * What the engine does by itself after a command. For each position, in declared order and outer first: take
 * the first true rule; else join if it can; else enter the `auto_enter` branches. It looks only where something
 * has changed, since everywhere else was settled by the command before.
 */
export function settle(draft: Draft): void {
  if (draft.graph.rulesUseTime) draft.unsettleAll();
  settleChanges(draft);
}

/** As `settle`, but blind to the time that has passed since the command before. */
export function settleChanges(draft: Draft): void {
  for (let next; draft.session.status === 'active' && (next = draft.unsettled.pop());) {
    const { position, deep } = next;
    if (position.status !== 'active' || takeTrueRule(draft, position) || !position.fork) continue;
    if (canJoin(position.fork)) join(draft, position.fork);
    else if (deep) settleBranches(draft, position.fork);
  }
}
