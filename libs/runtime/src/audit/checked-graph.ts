import { compile, type CompiledGraph, type Graph } from '#engine';
import { graphHash } from '../graphs.js';

/** Compiles a graph that was read back for an audit, or says that it is not the one with this hash. */
export function checkedGraph(graph: Graph | undefined, expectedHash: string): CompiledGraph | string {
  if (!graph) return 'The graph that the session started on is missing.';
  return graphHash(graph) === expectedHash ? compile(graph) : 'The graph is not the one that the session started on.';
}
