import { distance } from 'fastest-levenshtein';
import { quote, quoteAll } from '../wording.js';
import { exitTo, retarget, subject, type Findings } from './findings.js';
import { edgesOf, type Edge, type GraphNode, type Outline } from './outline.js';

function isMisspelling(written: string, key: string): boolean {
  const [a, b] = [written.toLowerCase(), key.toLowerCase()];
  return b.startsWith(a) || distance(a, b) <= Math.max(key.length > 3 ? 2 : 1, key.length / 3);
}

/** Finds what a faulty or missing target probably stands for. */
class Guesser {
  readonly guesses: GraphNode[] = [];
  /** Candidates to name when there is no guess. */
  readonly shortlist: string;
  readonly #orphans: Map<string, GraphNode>;

  constructor(
    private readonly outline: Outline,
    private readonly findings: Findings,
  ) {
    const orphans = outline.nodes.filter((node) => node.incoming.length === 0 && !node.definition.flags?.is_entry);
    this.#orphans = new Map(orphans.map((node) => [node.key, node]));
    this.shortlist =
      orphans.length > 0 ? ` (nothing leads to ${quoteAll([...this.#orphans.keys()].slice(0, 3))} yet)` : '';
  }

  /** Of two keys that are about as near, the node that nothing leads to is the one that was meant. */
  bySpelling(written: string): GraphNode | undefined {
    for (const known of [this.#orphans, this.outline.byKey]) {
      const key = this.findings.nearest(written, known);
      if (key !== undefined && isMisspelling(written, key)) return this.#keep(known.get(key));
    }
    return undefined;
  }

  /** The one node that nothing leads to, if there is just one. */
  byElimination(owner: GraphNode): GraphNode | undefined {
    const [orphan] = this.#orphans.values();
    return this.#orphans.size === 1 && orphan !== owner ? this.#keep(orphan) : undefined;
  }

  #keep(node: GraphNode | undefined): GraphNode | undefined {
    if (node) this.guesses.push(node);
    return node;
  }
}

function reportTarget(edge: Edge, guesser: Guesser, findings: Findings): void {
  const written = edge.definition.to_node_key;
  const guess = written === undefined ? guesser.byElimination(edge.owner) : guesser.bySpelling(written);
  const meant = edge.effect === 'branch' ? "the branch's first step" : 'the node that it leads to';
  const cure = guess ? retarget(edge, guess) : `Set "to_node_key" to the "node_key" of ${meant}${guesser.shortlist}`;
  findings.error({
    code: edge.effect === 'branch' ? 'branch_target_missing' : 'exit_target_missing',
    node: edge.owner,
    path: `${edge.path}.to_node_key`,
    message:
      written === undefined
        ? `${subject(edge)} has no "to_node_key", so it has no first node.`
        : `${subject(edge)} leads to ${quote(written)}, but no node has that key.`,
    hint: written === undefined ? `${cure}.` : `${cure}, or add a node with "node_key": ${quote(written)}.`,
  });
}

/** Reports what leads nowhere, and gives the nodes that its hints propose as targets. */
export function checkTargets(outline: Outline, findings: Findings): GraphNode[] {
  const guesser = new Guesser(outline, findings);
  for (const node of outline.nodes) {
    for (const edge of edgesOf(node)) if (!edge.target && edge.effect !== 'stay') reportTarget(edge, guesser, findings);
    if (node.role !== 'parallel' || node.join) continue;
    const next = guesser.byElimination(node)?.key ?? '<the node after the join>';
    findings.error({
      code: 'join_exit_missing',
      node,
      path: `${node.path}.exits`,
      message: `${quote(node.key)} has no exit with a target, so its join has nowhere to go.`,
      hint: `Add ${exitTo(next)} as the first exit of ${quote(node.key)}. The engine takes it when the branches are complete.`,
    });
  }
  return guesser.guesses;
}
