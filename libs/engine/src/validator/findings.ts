import { exitName } from '../graph/exits.js';
import type { Finding } from '../schema/report.js';
import { nearest, quote } from '../wording.js';
import type { Edge, GraphNode } from './outline.js';

/** Of errors, and of warnings. It is enough for one on every node of the largest graph. */
const MOST_FINDINGS = 5_000;
const TRACE_BUDGET_CHARACTERS = 200_000;
const SEARCH_BUDGET_STEPS = 300_000;
/** Comparing this many pairs of characters takes about as long as one step of a graph search. */
const CHARACTER_PAIRS_PER_STEP = 200;

const THERE_ARE_MORE: Finding = {
  code: 'limit_exceeded',
  message: `There are more than the ${MOST_FINDINGS} findings that a report lists.`,
  path: 'nodes',
  hint: 'Cure these and validate again.',
};

interface Draft {
  code: string;
  node?: GraphNode;
  path: string;
  message: string;
  hint: string;
  trace?: () => GraphNode[];
}

/**
 * Collects findings. Traces, and the searches behind the most specific hints,
 * have a budget, so that thousands of faults cannot cost quadratic time or space.
 */
export class Findings {
  readonly errors: Finding[] = [];
  readonly warnings: Finding[] = [];
  #traceCharacters = 0;
  #searchSteps = 0;

  error(draft: Draft): void {
    this.#add(this.errors, draft);
  }

  warn(draft: Draft): void {
    this.#add(this.warnings, draft);
  }

  /** Whether a search that only improves a hint may still be run. If so, its steps are spent. */
  affords(steps: number): boolean {
    if (this.#searchSteps > SEARCH_BUDGET_STEPS) return false;
    this.#searchSteps += steps;
    return true;
  }

  nearest(name: string, known: ReadonlyMap<string, unknown> | ReadonlySet<string>): string | undefined {
    if (!this.affords(known.size)) return undefined;
    for (const key of known.keys()) this.#searchSteps += (key.length * name.length) / CHARACTER_PAIRS_PER_STEP;
    return nearest(name, known.keys());
  }

  #add(list: Finding[], draft: Draft): void {
    if (list.length <= MOST_FINDINGS)
      list.push(list.length < MOST_FINDINGS ? this.#finish(draft) : { ...THERE_ARE_MORE });
  }

  #finish({ code, node, path, message, hint, trace }: Draft): Finding {
    const finding: Finding = { code, message, path, ...(node && { node_key: node.key }), hint };
    if (trace && this.#traceCharacters < TRACE_BUDGET_CHARACTERS) {
      finding.trace = trace().map(({ key }) => key);
      for (const key of finding.trace) this.#traceCharacters += key.length;
    }
    return finding;
  }
}

/** Such as: exit "bank ok" of "b1". */
export function nameOf(edge: Edge): string {
  const owner = quote(edge.owner.key);
  if (edge.effect === 'branch') return `branch ${quote(edge.definition.key)} of ${owner}`;
  const name = exitName(edge.definition);
  return name === undefined ? `an exit of ${owner}` : `exit ${quote(name)} of ${owner}`;
}

/** `nameOf` for the start of a sentence. */
export function subject(edge: Edge): string {
  return nameOf(edge).replace(/^./, (letter) => letter.toUpperCase());
}

/** An exit that is named by its target keeps its name, if the new one is taken. */
export function retarget(edge: Edge, target: GraphNode): string {
  const { key, label, to_node_key = '' } = edge.definition;
  const clashes = (key ?? label) === undefined && edge.owner.exitNames.has(target.key);
  return `Set "to_node_key": ${quote(target.key)}${clashes ? ` and "key": ${quote(to_node_key)}` : ''} on ${nameOf(edge)}`;
}

/** An exit to paste into a graph. */
export function exitTo(key: string): string {
  return `{"to_node_key": ${quote(key)}}`;
}
