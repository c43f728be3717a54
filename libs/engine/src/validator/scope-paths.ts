import { originOf, type Link, type Place } from './survey.js';

/** Whether a `redo` can keep enough branches complete to meet `needed`, so that the fork joins as it opens. */
function mayJoinAtOnce({ edge }: Link): boolean {
  if (edge.effect === 'branch' || !edge.definition.redo || !edge.target) return false;
  const needed = edge.target.definition.parallel?.needed;
  if (needed === undefined) return false;
  const redone = [...new Set(edge.definition.redo)];
  const kept = (keys: Set<string>): number => keys.size - redone.filter((key) => keys.has(key)).length;
  return kept(edge.target.branchKeys) >= needed || kept(edge.target.forEachKeys) > 0;
}

/**
 * The places from which a session can count on getting to a link. A `redo` that may join at once
 * gives no chance to leave the fork, so it counts as leading to the join alone.
 */
export function originsOf(link: Link): Place[] {
  const hurried = link.edge.effect === 'join' ? link.from.arrivals.filter(mayJoinAtOnce) : [];
  return [link, ...hurried].map(originOf);
}

/** The places of the same scope that lead straight to this one, stepping over nested forks. */
export function placesBefore(place: Place): Place[] {
  return place.arrivals.filter((link) => link.edge.effect !== 'branch' && !mayJoinAtOnce(link)).flatMap(originsOf);
}
