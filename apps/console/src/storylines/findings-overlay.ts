import type { Edge, Finding, GraphNode, Report } from '#engine';
import type { Mark, Overlay } from '../graph/overlay.js';

/** nodes[2].exits[0].to_node_key is about the node nodes[2] and about its edge nodes[2].exits[0]. */
function partsAt(path: string): string[] {
  const [edge, node] = /^(nodes\[\d+\])(?:\.(?:exits|parallel\.branches)\[\d+\])?/.exec(path) ?? [];
  return edge && node ? [edge, node] : [];
}

/** Marks every node and edge that has a finding, and traces the path of the chosen one. */
export function findingsOverlay({ errors, warnings }: Report, chosen: Finding | undefined): Overlay {
  const states = new Map<string, 'error' | 'warning'>();
  for (const { path } of warnings) for (const part of partsAt(path)) states.set(part, 'warning');
  for (const { path } of errors) for (const part of partsAt(path)) states.set(part, 'error');

  const trace = chosen?.trace ?? [];
  const tracedKeys = new Set(trace);
  const tracedSteps = new Set(trace.slice(1).map((to, index) => `${trace[index]} ${to}`));
  const chosenParts = partsAt(chosen?.path ?? '');
  const isTraced = ({ path, owner, definition }: Edge): boolean =>
    chosenParts.includes(path) || tracedSteps.has(`${owner.key} ${definition.to_node_key}`);

  return {
    node: ({ path, key }: GraphNode): Mark => ({
      state: states.get(path),
      traced: chosenParts.includes(path) || tracedKeys.has(key),
    }),
    edges: (edges) => ({
      state: edges.map(({ path }) => states.get(path)).find(Boolean),
      traced: edges.some(isTraced),
    }),
    join: ({ join }) => (join ? {} : { state: 'error', note: 'no exit' }),
  };
}
