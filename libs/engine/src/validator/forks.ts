import type { Limits } from '../limits.js';
import { quote } from '../wording.js';
import { exitTo, subject, type Findings } from './findings.js';
import type { Branch, GraphNode, Outline } from './outline.js';
import { traceTo, type Survey } from './survey.js';

function checkBranch(branch: Branch, limits: Limits, findings: Findings): void {
  const { owner: node, definition, path } = branch;
  if (branch.target === node) {
    findings.error({
      code: 'branch_empty',
      node,
      path: `${path}.to_node_key`,
      message: `${subject(branch)} points at its own parallel node, so it has nothing to do.`,
      hint: `Add a step with "exits": [${exitTo(node.key)}] and set the branch's "to_node_key" to that step, or remove the branch.`,
    });
  }
  if (definition.min_items === undefined) return;
  if (definition.for_each === undefined) {
    findings.error({
      code: 'invalid_node',
      node,
      path: `${path}.min_items`,
      message: `${subject(branch)} has "min_items" but no "for_each", so there is nothing to count.`,
      hint: 'Remove "min_items", or add the items, as in "for_each": "data.travellers".',
    });
  } else if (definition.min_items > limits.forkBranches) {
    findings.error({
      code: 'limit_exceeded',
      node,
      path: `${path}.min_items`,
      message: `${subject(branch)} needs ${definition.min_items} items, but a fork holds at most ${limits.forkBranches} branches.`,
      hint: `Lower "min_items" to ${limits.forkBranches} or less.`,
    });
  }
}

function checkBranches(node: GraphNode, limits: Limits, findings: Findings): void {
  const name = quote(node.key);
  const path = `${node.path}.parallel.branches`;
  if (node.branches.length === 0) {
    findings.error({
      code: 'parallel_no_branches',
      node,
      path,
      message: `${name} is parallel but has no branches.`,
      hint: `Add "parallel": {"branches": [{"key": "a", "to_node_key": "<its first step>"}]} and give that step the exit ${exitTo(node.key)}. Or remove "type" and "parallel" to make ${name} a step.`,
    });
  } else if (node.branches.length > limits.forkBranches) {
    findings.error({
      code: 'limit_exceeded',
      node,
      path,
      message: `${name} has ${node.branches.length} branches, and the limit is ${limits.forkBranches}.`,
      hint: `Group the branches into nested forks of at most ${limits.forkBranches} each.`,
    });
  }
  const keys = new Set<string>();
  for (const branch of node.branches) {
    const { key } = branch.definition;
    if (keys.has(key)) {
      findings.error({
        code: 'duplicate_branch_key',
        node,
        path: `${branch.path}.key`,
        message: `${name} has two branches with the key ${quote(key)}, so a command cannot tell them apart.`,
        hint: `Give ${branch.path} a "key" that no other branch of ${name} has.`,
      });
    }
    keys.add(key);
    checkBranch(branch, limits, findings);
  }
}

function checkQuorum(node: GraphNode, limits: Limits, findings: Findings): void {
  const needed = node.definition.parallel?.needed;
  if (needed === undefined) return;
  const isOpenEnded = node.branches.length === 0 || node.branches.some((it) => it.definition.for_each !== undefined);
  const most = isOpenEnded ? limits.forkBranches : node.branches.length;
  if (Number.isInteger(needed) && needed >= 1 && needed <= most) return;
  findings.error({
    code: 'invalid_quorum',
    node,
    path: `${node.path}.parallel.needed`,
    message: `${quote(node.key)} cannot join at ${needed} completed branches.`,
    hint: `Set "needed" to a whole number from 1 to ${most}, or remove it to wait for every branch.`,
  });
}

function checkDepth(survey: Survey, { forkDepth }: Limits, findings: Findings): void {
  for (const place of survey.places.keys()) {
    if (place.node.role !== 'parallel' || place.depth !== forkDepth) continue;
    findings.error({
      code: 'limit_exceeded',
      node: place.node,
      path: place.node.path,
      message: `${quote(place.node.key)} opens a fork ${forkDepth + 1} deep, and the limit is ${forkDepth}.`,
      hint: `Move the branches of ${quote(place.node.key)}, and of the forks inside it, into a fork further out.`,
      trace: () => traceTo(survey, place, undefined),
    });
  }
}

export function checkForks({ nodes }: Outline, survey: Survey, limits: Limits, findings: Findings): void {
  for (const node of nodes.filter(({ role }) => role === 'parallel')) {
    checkBranches(node, limits, findings);
    checkQuorum(node, limits, findings);
  }
  checkDepth(survey, limits, findings);
}
