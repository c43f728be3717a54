import { quote } from '../wording.js';
import { exitTo, type Findings } from './findings.js';
import { edgesOf, targetsOf, type GraphNode, type Outline } from './outline.js';
import { search } from './search.js';

/** What only an error cuts off is left out, because curing the error reconnects it. */
export function checkUnreachable({ nodes, byKey, entries }: Outline, guesses: GraphNode[], findings: Findings): void {
  if (entries.length === 0) return;
  const duplicates = nodes.filter((node) => byKey.get(node.key) !== node);
  const reached = search([...entries, ...guesses, ...duplicates], (node) => targetsOf(edgesOf(node)));
  // A target that is missing may have meant any loose part, so then only the start of each is named.
  const isCut = nodes.flatMap(edgesOf).some((edge) => !edge.target && edge.effect !== 'stay');
  for (const node of nodes.filter((it) => !reached.has(it) && !(isCut && it.incoming.length > 0))) {
    findings.warn({
      code: 'node_unreachable',
      node,
      path: node.path,
      message: `No path from the entry leads to ${quote(node.key)}.`,
      hint: `Add the exit ${exitTo(node.key)} to the node that should come before it, or remove ${quote(node.key)}.`,
    });
  }
}
