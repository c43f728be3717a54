import { exitEffects, exitName, isAutomatic, type ExitEffect } from '../graph/exits.js';
import type { BranchDefinition, ExitDefinition, Graph, NodeDefinition } from '../schema/storyline.js';

interface Arrow {
  owner: GraphNode;
  path: string;
  /** Absent if the arrow names no node, or a node that does not exist. */
  target: GraphNode | undefined;
}

export interface Exit extends Arrow {
  effect: ExitEffect;
  definition: ExitDefinition;
}

export interface Branch extends Arrow {
  effect: 'branch';
  definition: BranchDefinition;
}

export type Edge = Exit | Branch;

export interface GraphNode {
  key: string;
  path: string;
  definition: NodeDefinition;
  role: 'step' | 'parallel' | 'terminal';
  exits: Exit[];
  exitNames: Set<string | undefined>;
  branches: Branch[];
  branchKeys: Set<string>;
  forEachKeys: Set<string>;
  join: Exit | undefined;
  incoming: Edge[];
}

/** A graph with its keys resolved. */
export interface Outline {
  nodes: GraphNode[];
  /** The first node with each key. */
  byKey: Map<string, GraphNode>;
  entries: GraphNode[];
}

/** Where a node's fields contradict each other, this is what it most likely means, so that one slip is one finding. */
function roleOf({ type, flags, parallel, exits }: NodeDefinition): GraphNode['role'] {
  if (parallel?.branches?.length) return 'parallel';
  if (flags?.is_terminal || (flags?.is_abort && !exits?.length)) return 'terminal';
  return type ?? 'step';
}

function connect(owner: GraphNode, byKey: Outline['byKey']): void {
  const find = (key: string | undefined): GraphNode | undefined => (key === undefined ? undefined : byKey.get(key));
  const { exits = [], parallel } = owner.definition;
  const effects = exitEffects({ node_key: owner.key, type: owner.role === 'parallel' ? 'parallel' : 'step', exits });
  owner.exits = exits.map((definition, index) => ({
    owner,
    definition,
    effect: effects[index] ?? 'stay',
    path: `${owner.path}.exits[${index}]`,
    target: find(definition.to_node_key),
  }));
  owner.branches = (parallel?.branches ?? []).map((definition, index) => ({
    owner,
    definition,
    effect: 'branch',
    path: `${owner.path}.parallel.branches[${index}]`,
    target: find(definition.to_node_key),
  }));
  owner.join = owner.exits.find((exit) => exit.effect === 'join');
  for (const edge of edgesOf(owner)) edge.target?.incoming.push(edge);
}

function unconnected(definition: NodeDefinition, index: number): GraphNode {
  const branches = definition.parallel?.branches ?? [];
  return {
    key: definition.node_key,
    path: `nodes[${index}]`,
    definition,
    role: roleOf(definition),
    exits: [],
    exitNames: new Set(definition.exits?.map(exitName)),
    branches: [],
    branchKeys: new Set(branches.map(({ key }) => key)),
    forEachKeys: new Set(branches.filter(({ for_each }) => for_each !== undefined).map(({ key }) => key)),
    join: undefined,
    incoming: [],
  };
}

export function outlineOf(graph: Graph): Outline {
  const nodes = graph.nodes.map(unconnected);
  const byKey = new Map(nodes.toReversed().map((node) => [node.key, node]));
  for (const node of nodes) connect(node, byKey);
  return { nodes, byKey, entries: nodes.filter((node) => node.definition.flags?.is_entry) };
}

export function edgesOf(node: GraphNode): Edge[] {
  return [...node.exits, ...node.branches];
}

export function targetsOf(edges: readonly Edge[]): GraphNode[] {
  return edges.flatMap((edge) => edge.target ?? []);
}

/** The fields of an exit that a join exit has no use for. */
export function fieldsUnfitForJoin(exit: ExitDefinition): string[] {
  return [
    ...(exit.leaves_fork ? ['leaves_fork'] : []),
    ...(isAutomatic(exit) ? ['kind'] : []),
    ...(['when', 'after', 'set', 'redo', 'roles'] as const).filter((field) => exit[field] !== undefined),
  ];
}
