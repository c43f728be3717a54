import { compileExpression } from './expression/index.js';
import type { ExpectedType, Expression } from './expression/types.js';
import { type Duration, parseDuration } from './graph/duration.js';
import { type ExitEffect, exitEffects, exitName, isAutomatic } from './graph/exits.js';
import { deepFreeze, type JsonObject } from './json.js';
import type { BranchDefinition, ExitDefinition, Graph, NodeDefinition } from './schema/storyline.js';

export interface CompiledExit {
  name: string;
  label: string;
  kind: NonNullable<ExitDefinition['kind']>;
  effect: ExitEffect;
  to: string | undefined;
  criteria: string | undefined;
  when: Expression | undefined;
  after: Duration | undefined;
  set: JsonObject | undefined;
  redo: readonly string[] | undefined;
  roles: readonly string[] | undefined;
}

export interface CompiledBranch {
  key: string;
  label: string;
  to: string;
  when: Expression | undefined;
  forEach: Expression | undefined;
  minItems: number;
  autoEnter: boolean;
}

export interface CompiledFork {
  /** By key, in declared order. */
  branches: ReadonlyMap<string, CompiledBranch>;
  quorum: number | undefined;
  joinTarget: string;
  followsData: boolean;
}

export interface CompiledNode {
  key: string;
  title: string | undefined;
  task: string | undefined;
  metadata: JsonObject | undefined;
  isTerminal: boolean;
  isAbort: boolean;
  exits: ReadonlyMap<string, CompiledExit>;
  /** The exits that a command can take. */
  offered: readonly CompiledExit[];
  rules: readonly CompiledExit[];
  timeouts: readonly CompiledExit[];
  fork: CompiledFork | undefined;
}

/** A valid graph, indexed so that a command costs the same in a large graph as in a small one. */
export interface CompiledGraph {
  entry: string;
  nodes: ReadonlyMap<string, CompiledNode>;
  protectedData: readonly { path: string; segments: readonly string[]; roles: readonly string[] }[];
  hasTimeouts: boolean;
  /** A `for_each` reads `now`, so its items can change while the data does not. */
  itemsUseTime: boolean;
  /** A rule can come true while the data does not change. */
  rulesUseTime: boolean;
}

/** For what the validator has already proved. */
export function proven<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('This graph has errors, or is not the one that the session runs on.');
  return value;
}

export function nodeOf(graph: CompiledGraph, key: string): CompiledNode {
  return proven(graph.nodes.get(key));
}

export function forkOf(graph: CompiledGraph, key: string): CompiledFork {
  return proven(nodeOf(graph, key).fork);
}

function expression(source: string | undefined, expects: ExpectedType): Expression | undefined {
  if (source === undefined) return undefined;
  const compiled = compileExpression(source, { expects, inForEach: true });
  return proven('expression' in compiled ? compiled.expression : undefined);
}

function compileExit(exit: ExitDefinition, effect: ExitEffect): CompiledExit {
  const name = proven(exitName(exit));
  return {
    name,
    label: exit.label ?? name,
    kind: exit.kind ?? 'manual',
    effect,
    to: exit.to_node_key,
    criteria: exit.ai_criteria,
    when: expression(exit.when, 'boolean'),
    after: exit.after === undefined ? undefined : parseDuration(exit.after),
    set: exit.set && deepFreeze(exit.set),
    redo: exit.redo,
    roles: exit.roles,
  };
}

function compileBranch(branch: BranchDefinition): CompiledBranch {
  return {
    key: branch.key,
    label: branch.label ?? branch.key,
    to: proven(branch.to_node_key),
    when: expression(branch.when, 'boolean'),
    forEach: expression(branch.for_each, 'collection'),
    minItems: branch.min_items ?? 1,
    autoEnter: branch.auto_enter ?? false,
  };
}

function compileFork(node: NodeDefinition, exits: readonly CompiledExit[]): CompiledFork {
  const branches = proven(node.parallel?.branches).map(compileBranch);
  return {
    branches: new Map(branches.map((branch) => [branch.key, branch])),
    quorum: node.parallel?.needed,
    joinTarget: proven(exits.find((exit) => exit.effect === 'join')?.to),
    followsData: branches.some((branch) => branch.when ?? branch.forEach),
  };
}

function compileNode(node: NodeDefinition): CompiledNode {
  const exits = exitEffects(node).map((effect, index) => compileExit(proven(node.exits?.[index]), effect));
  const live = exits.filter(({ effect }) => effect !== 'join' && effect !== 'ignored');
  return {
    key: node.node_key,
    title: node.title,
    task: node.task,
    metadata: node.metadata && deepFreeze(node.metadata),
    isTerminal: node.flags?.is_terminal ?? false,
    isAbort: node.flags?.is_abort ?? false,
    exits: new Map(exits.map((exit) => [exit.name, exit])),
    offered: live.filter((exit) => !isAutomatic(exit)),
    rules: live.filter(({ kind }) => kind === 'rule'),
    timeouts: live.filter(({ kind }) => kind === 'timeout'),
    fork: node.type === 'parallel' ? compileFork(node, exits) : undefined,
  };
}

/** Prepares a graph that `validate` found no errors in. Do it once for each version. */
export function compile(graph: Graph): CompiledGraph {
  const nodes = graph.nodes.map(compileNode);
  const branches = nodes.flatMap((node) => [...(node.fork?.branches.values() ?? [])]);
  const itemsUseTime = branches.some((branch) => branch.forEach?.uses.has('now'));
  return {
    entry: proven(graph.nodes.find((node) => node.flags?.is_entry)).node_key,
    nodes: new Map(nodes.map((node) => [node.key, node])),
    protectedData: Object.entries(graph.protected_data ?? {}).map(([path, roles]) => ({
      path,
      segments: path.split('.'),
      roles,
    })),
    hasTimeouts: nodes.some((node) => node.timeouts.length > 0),
    itemsUseTime,
    rulesUseTime: itemsUseTime || nodes.some((node) => node.rules.some((rule) => rule.when?.uses.has('now'))),
  };
}
