import { quote, quoteAll } from '../wording.js';
import { exitTo, nameOf, subject, type Findings } from './findings.js';
import { fieldsUnfitForJoin, type Exit, type Outline } from './outline.js';
import { hasInvalidJoin, type Survey } from './survey.js';

function problemOf({ definition, target, owner }: Exit): string {
  const fields = fieldsUnfitForJoin(definition);
  if (fields.length > 0) return `it has ${quoteAll(fields)}, which a join never uses`;
  return target === owner ? 'it points at its own node' : 'it can only abort the session';
}

function cureFor(join: Exit, { abortEndings }: Survey): string {
  const { owner, target, definition } = join;
  const meant = owner.exits.find(
    (exit) => exit.effect === 'ignored' && !hasInvalidJoin({ ...owner, join: exit }, abortEndings),
  );
  const reorder = meant
    ? `Move ${nameOf(meant)} to the front of its "exits"`
    : `Add the real join exit, ${exitTo('<the node after the join>')}, at the front of the "exits" of ${quote(owner.key)}`;
  const fields = fieldsUnfitForJoin(definition);
  const isMarked = fields.includes('leaves_fork') || fields.includes('kind');
  if (target === owner && !isMarked) {
    const naming = (definition.key ?? definition.label) ? '' : `set "label": "waiting" on ${nameOf(join)}, `;
    return `${reorder}, ${naming}and remove "to_node_key" from ${nameOf(join)} so that it stays on the node.`;
  }
  const cure = isMarked ? `${reorder}.` : `${reorder}, and set "leaves_fork": true on ${nameOf(join)}.`;
  if (meant || target === owner) return cure;
  if (target && abortEndings.has(target))
    return `${cure} If this is the join, remove "is_abort" from the terminal that it leads to.`;
  return `If this is the join, remove ${quoteAll(fields)} from it; a condition, role or data change goes on an exit of a step after the join. Otherwise: ${cure}`;
}

export function checkJoinExits({ nodes }: Outline, survey: Survey, findings: Findings): void {
  const reached = new Set([...survey.places.keys()].map(({ node }) => node));
  for (const node of nodes) {
    const { join } = node;
    if (!join) continue;
    if (!hasInvalidJoin(node, survey.abortEndings)) {
      for (const exit of node.exits.filter(({ effect }) => effect === 'ignored')) {
        findings.warn({
          code: 'exit_ignored',
          node,
          path: exit.path,
          message: `${subject(exit)} is never offered or taken: it comes after the join exit and would skip the join.`,
          hint: 'Set "leaves_fork": true on it to leave the fork on purpose. To choose a way after the join, move it to the step that the join leads to.',
        });
      }
    } else if (reached.has(node)) {
      findings.error({
        code: 'invalid_join_exit',
        node,
        path: join.path,
        message: `${subject(join)} is the join exit, being the first with a target, but ${problemOf(join)}.`,
        hint: cureFor(join, survey),
        trace: () => [node, ...(join.target ? [join.target] : [])],
      });
    }
  }
}
