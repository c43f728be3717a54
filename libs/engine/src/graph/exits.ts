import type { ExitDefinition, NodeDefinition } from '../schema/storyline.js';

/**
 * What taking an exit does.
 * - `stay`: it has no target.
 * - `move`: the position goes to the target, which completes a branch if that is its own parallel node.
 * - `join`: the exit that the engine takes when the fork is complete.
 * - `leave`: it closes a fork without its join.
 * - `ignored`: a later exit of a parallel node that would skip the join without saying so.
 */
export type ExitEffect = 'stay' | 'move' | 'join' | 'leave' | 'ignored';

export function exitName(exit: ExitDefinition): string | undefined {
  return exit.key ?? exit.label ?? exit.to_node_key;
}

export function isAutomatic(exit: Pick<ExitDefinition, 'kind'>): boolean {
  return exit.kind === 'rule' || exit.kind === 'timeout';
}

/** The effect of each exit of a node, in order. The validator and the engine both go by this. */
export function exitEffects(node: NodeDefinition): ExitEffect[] {
  const exits = node.exits ?? [];
  const joinIndex = exits.findIndex((exit) => exit.to_node_key !== undefined);
  return exits.map((exit, index) => {
    if (exit.to_node_key === undefined) return 'stay';
    if (node.type !== 'parallel') return exit.leaves_fork ? 'leave' : 'move';
    if (index === joinIndex) return 'join';
    return exit.leaves_fork || isAutomatic(exit) ? 'leave' : 'ignored';
  });
}
