import { edgesOf, type GraphNode, type Outline } from './outline.js';
import { search } from './search.js';

function sources(node: GraphNode): GraphNode[] {
  return node.incoming.map((edge) => edge.owner).filter((owner) => owner.role === 'step');
}

function isAbortTerminal(node: GraphNode): boolean {
  return node.role === 'terminal' && node.definition.flags?.is_abort === true;
}

function mayGoOn(node: GraphNode): boolean {
  if (node.role !== 'step') return !isAbortTerminal(node);
  return edgesOf(node).some((edge) => edge.effect !== 'stay' && !edge.target);
}

/** The nodes from which a session can only be aborted. These alone may be shared between scopes. */
export function abortEndingsOf({ nodes }: Outline): Set<GraphNode> {
  const goingOn = search(nodes.filter(mayGoOn), sources);
  const aborting = search(nodes.filter(isAbortTerminal), sources);
  return new Set([...aborting.keys()].filter((node) => !goingOn.has(node)));
}
