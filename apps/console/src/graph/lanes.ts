import { downwardOrder } from './order.js';
import { FORK_BAR, JOIN_BAR, type Arrow, type Scope } from './scopes.js';

const MOST_RANKS_SPANNED = 6;

/**
 * Ends an arrow in a stand-in for its target if it would be too long to follow by eye, or if it would run upwards
 * to or from a frame, where it would seem to meet the wrong bar.
 */
function withShortArrows({ items, arrows }: Scope): Scope {
  const order = downwardOrder([FORK_BAR, ...items.map(({ id }) => id)], arrows);
  const place = (id: string): number => order.get(id) ?? 0;
  const ranks = new Map<string, number>();
  const rank = (id: string): number => ranks.get(id) ?? 0;
  for (const { from, to } of arrows.toSorted((a, b) => place(a.from) - place(b.from))) {
    if (place(from) < place(to)) ranks.set(to, Math.max(rank(to), rank(from) + 1));
  }
  const frames = new Set(items.filter((item) => 'node' in item && item.node.role === 'parallel').map(({ id }) => id));
  const isAwkward = ({ from, to }: Arrow): boolean => {
    if (from === FORK_BAR || to === JOIN_BAR) return false;
    const span = rank(to) - rank(from);
    return Math.abs(span) > MOST_RANKS_SPANNED || (span < 0 && (frames.has(from) || frames.has(to)));
  };

  const short: Scope = { items: [...items], arrows: [] };
  for (const arrow of arrows) {
    const [jump] = arrow.edges;
    const to = isAwkward(arrow) ? `${arrow.from} ${jump.path}` : arrow.to;
    if (to !== arrow.to) short.items.push({ id: to, jump });
    short.arrows.push({ ...arrow, to });
  }
  return short;
}

/** Splits a scope into the parts that touch only at the bars, in the order of the fork's branches. */
export function lanesOf(scope: Scope): Scope[] {
  const { items, arrows } = withShortArrows(scope);
  const neighbours = new Map(items.map(({ id }) => [id, [] as string[]]));
  for (const { from, to } of arrows) {
    if (from === FORK_BAR || to === JOIN_BAR) continue;
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  const laneOf = new Map<string, Scope>();
  const firstNodes = arrows.filter(({ from }) => from === FORK_BAR).map(({ to }) => to);
  for (const start of [...firstNodes, ...neighbours.keys()]) {
    if (laneOf.has(start)) continue;
    const lane: Scope = { items: [], arrows: [] };
    const reached = new Set([start]);
    for (const id of reached) {
      laneOf.set(id, lane);
      for (const next of neighbours.get(id) ?? []) reached.add(next);
    }
  }
  for (const item of items) laneOf.get(item.id)?.items.push(item);
  for (const arrow of arrows) laneOf.get(arrow.from === FORK_BAR ? arrow.to : arrow.from)?.arrows.push(arrow);
  return [...new Set(laneOf.values())];
}
