import { type CompiledBranch, type CompiledFork, proven } from '../compile.js';
import type { Expression } from '../expression/types.js';
import { Refusal } from '../refusal.js';
import { branchAddress } from '../session/address.js';
import { type Item, usesItem } from '../session/evaluator.js';
import type { Position } from '../session/state.js';
import { quote } from '../wording.js';
import type { Draft } from './draft.js';

function expressionFailed(address: string, field: string, expression: Expression, error: string): Refusal {
  return new Refusal(
    'expression_failed',
    `The ${field} of branch ${quote(address)}, ${quote(expression.source)}, cannot be evaluated: ${error}. ` +
      'A branch is never skipped by accident, so send the data that it needs.',
  );
}

function isRequired(draft: Draft, owner: Position, branch: CompiledBranch, address: string, item?: Item): boolean {
  if (!branch.when) return true;
  const holds = draft.test(branch.when, owner, item);
  if (typeof holds === 'boolean') return holds;
  throw expressionFailed(address, 'condition', branch.when, holds.error);
}

function requiredItems(draft: Draft, owner: Position, branch: CompiledBranch, address: string): string[] {
  const forEach = proven(branch.forEach);
  // A condition that reads no item is about the whole branch, whose items then need not exist.
  const byItem = branch.when !== undefined && usesItem(branch.when);
  if (!byItem && !isRequired(draft, owner, branch, address)) return [];
  const items = draft.items(owner, branch);
  if ('error' in items) throw expressionFailed(address, 'for_each', forEach, items.error);
  if (items.size < branch.minItems) {
    throw new Refusal(
      'too_few_items',
      `Branch ${quote(address)} needs at least ${branch.minItems} item(s), and ${quote(forEach.source)} ` +
        `gives ${items.size}. Send data with more.`,
    );
  }
  draft.spend(items.size);
  const required: string[] = [];
  for (const [itemKey, item] of items) {
    const itemAddress = branchAddress(owner.address, branch.key, itemKey);
    if (!byItem || isRequired(draft, owner, branch, itemAddress, item)) required.push(itemAddress);
  }
  return required;
}

/** The addresses of the branches that the data now requires of the fork on `owner`'s node, in declared order. */
export function requiredBranches(draft: Draft, owner: Position, fork: CompiledFork): string[] {
  let required: string[] = [];
  for (const branch of fork.branches.values()) {
    const address = branchAddress(owner.address, branch.key);
    if (branch.forEach) required = required.concat(requiredItems(draft, owner, branch, address));
    else if (isRequired(draft, owner, branch, address)) required.push(address);
    if (required.length > draft.limits.forkBranches) {
      throw new Refusal(
        'limit_exceeded',
        `The fork at ${quote(owner.node)} would have more than ${draft.limits.forkBranches} branches. ` +
          'Send fewer items, or split them over several sessions.',
      );
    }
  }
  if (fork.quorum !== undefined && required.length < fork.quorum) {
    throw new Refusal(
      'quorum_unreachable',
      `The fork at ${quote(owner.node)} needs ${fork.quorum} completed branches, and this data gives it ` +
        `${required.length}. The number needed is never lowered, so send data that gives it enough.`,
    );
  }
  return required;
}
