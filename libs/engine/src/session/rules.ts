import { type CompiledExit, nodeOf, proven } from '../compile.js';
import type { Evaluator } from './evaluator.js';
import type { Position } from './state.js';

/**
 * The rule that decides what happens on a position's node: the first that is true or, on a step, the first that
 * cannot be evaluated yet. That one has an `error`, and holds back the rules after it.
 */
export function leadingRule(
  evaluator: Evaluator,
  position: Position,
): { rule: CompiledExit; error?: string } | undefined {
  const node = nodeOf(evaluator.graph, position.node);
  for (const rule of node.rules) {
    const holds = evaluator.test(proven(rule.when), position);
    if (holds === true) return { rule };
    if (holds !== false && !node.fork) return { rule, error: holds.error };
  }
  return undefined;
}
