import { distance } from 'fastest-levenshtein';

const LONGEST_NAME = 120;
const LONGEST_LIST = 10;

/** A name in quotes, cut short so that a huge input cannot make a huge message. */
export function quote(name: string): string {
  return JSON.stringify(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
}

/** The first few names in quotes, or "none". */
export function quoteAll(names: readonly string[]): string {
  if (names.length === 0) return 'none';
  const shown = names.slice(0, LONGEST_LIST).map(quote).join(', ');
  return names.length > LONGEST_LIST ? `${shown} and ${names.length - LONGEST_LIST} more` : shown;
}

/** The known name that is the fewest edits from `name`. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const wanted = name.slice(0, LONGEST_NAME).toLowerCase();
  let best: string | undefined;
  let bestScore = Infinity;
  for (const candidate of known) {
    const lower = candidate.toLowerCase();
    // A prefix, as in "to" for "to_node_key", is nearer than its many missing letters suggest.
    const score = Math.min(distance(wanted, lower), lower.startsWith(wanted) ? 1.5 : Infinity);
    if (score < bestScore) [best, bestScore] = [candidate, score];
  }
  return best;
}
