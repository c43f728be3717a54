export interface Route<T> {
  at: T;
  /** The start that it was reached from. */
  start: T;
  previous: Route<T> | undefined;
}

/**
 * Breadth first and without recursion: everything that `next` leads to from `starts`, each with its shortest route.
 * What `found` already holds is not entered again.
 */
export function search<T>(
  starts: Iterable<T>,
  next: (at: T) => Iterable<T>,
  found = new Map<T, Route<T>>(),
): Map<T, Route<T>> {
  const queue: Route<T>[] = [];
  const reach = (at: T, previous?: Route<T>): void => {
    if (found.has(at)) return;
    const route = { at, start: previous?.start ?? at, previous };
    found.set(at, route);
    queue.push(route);
  };
  for (const start of starts) reach(start);
  for (const route of queue) for (const at of next(route.at)) reach(at, route);
  return found;
}

/** A route's stops from its end back to its start. */
export function stopsOf<T>(route: Route<T> | undefined): T[] {
  const stops: T[] = [];
  for (let stop = route; stop; stop = stop.previous) stops.push(stop.at);
  return stops;
}
