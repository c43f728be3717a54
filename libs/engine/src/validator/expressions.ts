import { compileExpression } from '../expression/index.js';
import type { ExpectedType, Expression } from '../expression/types.js';
import { nameOf, subject, type Findings } from './findings.js';
import type { Edge, GraphNode, Outline } from './outline.js';
import { search } from './search.js';
import { escapes, originOf, type Survey } from './survey.js';

const NO_ITEM_HINT =
  'Read the value from "data", or let only for_each branches lead here. A node that a plain branch shares has no item: give that branch its own copy.';

/** The nodes that a session can reach outside every `for_each` branch, where `item` and `key` do not exist. */
function nodesWithoutItem({ places, links, abortEndings }: Survey): Set<GraphNode> {
  const next = new Map([...places.keys()].map(({ node }): [GraphNode, GraphNode[]] => [node, []]));
  const starts = [...next.keys()].slice(0, 1);
  for (const link of links) {
    const { edge } = link;
    if (link.outcome !== 'arrives' || !edge.target) continue;
    if (edge.effect === 'branch' && edge.definition.for_each !== undefined) continue;
    // An abort ending may be shared, so which fork it leaves is not known.
    if (escapes(link) && abortEndings.has(edge.owner)) starts.push(edge.target);
    else next.get(originOf(link).node)?.push(edge.target);
  }
  return new Set(search(starts, (node) => next.get(node) ?? []).keys());
}

function compile(
  edge: Edge,
  field: 'when' | 'for_each',
  source: string | undefined,
  inForEach: boolean,
  findings: Findings,
): Expression | undefined {
  if (source === undefined) return undefined;
  const expects: ExpectedType = field === 'when' ? 'boolean' : 'collection';
  const compiled = compileExpression(source, { expects, inForEach });
  if ('expression' in compiled) return compiled.expression;
  const lacksItem = !inForEach && 'expression' in compileExpression(source, { expects, inForEach: true });
  findings.error({
    code: 'invalid_expression',
    node: edge.owner,
    path: `${edge.path}.${field}`,
    message: `The "${field}" of ${nameOf(edge)} does not compile: ${compiled.error}`.replace(/[^?.]$/, '$&.'),
    hint: lacksItem ? NO_ITEM_HINT : compiled.hint,
  });
  return undefined;
}

export function checkExpressions({ nodes }: Outline, survey: Survey, findings: Findings): void {
  const withoutItem = nodesWithoutItem(survey);
  const reached = new Set([...survey.places.keys()].map(({ node }) => node));
  for (const node of nodes) {
    const hasItem = !withoutItem.has(node);
    for (const branch of node.branches) {
      const { when, for_each } = branch.definition;
      compile(branch, 'for_each', for_each, hasItem, findings);
      compile(branch, 'when', when, hasItem || for_each !== undefined, findings);
    }
    for (const exit of node.exits) {
      const uses = compile(exit, 'when', exit.definition.when, hasItem, findings)?.uses;
      if (!uses || exit.definition.kind !== 'rule' || !hasItem || !reached.has(node)) continue;
      if (uses.has('item') || uses.has('key')) continue;
      findings.warn({
        code: 'rule_ignores_item',
        node,
        path: `${exit.path}.when`,
        message: `${subject(exit)} is a rule in a for_each branch that uses neither "item" nor "key", so one value moves every item on.`,
        hint: 'Make it depend on its own item, as in "item.checked == true" or "data.checked[key] == true".',
      });
    }
  }
}
