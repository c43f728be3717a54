import { exitName, type Edge, type GraphNode } from '#engine';
import { staysPut, type Arrow } from './scopes.js';

export function nodeTitle({ definition, key }: GraphNode): string {
  return definition.title || key;
}

/** Whether the title gets a second line in its box. */
export function hasLongTitle(node: GraphNode): boolean {
  return nodeTitle(node).length > (node.role === 'terminal' ? 18 : 21);
}

export function edgeName(edge: Edge): string {
  return edge.definition.label || (edge.effect === 'branch' ? edge.definition.key : (exitName(edge.definition) ?? ''));
}

/** The conditions on an edge, each as a short phrase. */
export function edgeTerms(edge: Edge): string[] {
  if (edge.effect === 'branch') {
    const { for_each, when, auto_enter } = edge.definition;
    return [for_each && `for each of ${for_each}`, when && `if ${when}`, auto_enter && 'entered at once'].filter(
      isText,
    );
  }
  const { kind, when, after, roles, redo } = edge.definition;
  return [
    edge.effect === 'ignored' && 'ignored',
    roles && `by ${roles.join(' or ')}`,
    after && `after ${after}`,
    when && `${kind === 'rule' ? 'when' : 'if'} ${when}`,
    redo && `redo ${redo.join(', ')}`,
  ].filter(isText);
}

function isText(term: string | false | undefined): term is string {
  return !!term;
}

export function arrowCaption({ edges: [edge, ...others] }: Arrow): { name: string; terms: string } {
  if (others.length > 0) return { name: `${edgeName(edge)} and ${others.length} more`, terms: '' };
  return { name: edgeName(edge), terms: edgeTerms(edge).join(', ') };
}

/** The exits that stay on a node, as one line. */
export function stayCaption(node: GraphNode): string {
  return node.exits
    .filter(staysPut)
    .map((exit) => [edgeName(exit), ...edgeTerms(exit)].join(' '))
    .join(', ');
}

export function jumpCaption({ target, definition }: Edge): string {
  return target ? nodeTitle(target) : `${definition.to_node_key ?? 'no target'}?`;
}
