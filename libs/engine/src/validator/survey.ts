import { abortEndingsOf } from './abort-endings.js';
import { fieldsUnfitForJoin, type Edge, type GraphNode, type Outline } from './outline.js';
import { search, type Route } from './search.js';

/** A reachable node in the scope where it lives. */
export interface Place {
  node: GraphNode;
  /** The fork whose branches it is in, or nothing at the top level. */
  fork: Place | undefined;
  /** How many forks are open around it. */
  depth: number;
  links: Link[];
  arrivals: Link[];
}

/** An exit or a branch, as followed from a place. */
export interface Link {
  from: Place;
  edge: Edge;
  /** The fork whose branches it lands in, or nothing at the top level. */
  fork: Place | undefined;
  /**
   * - `arrives`: at `to`.
   * - `returns`: to `fork`, which completes a branch.
   * - `crosses`: into `to`, which lives in another scope. That is a fault, and is not followed further.
   * - `broken`: another finding says why. It counts as leading wherever it should, so that it causes no second one.
   */
  outcome: 'arrives' | 'returns' | 'crosses' | 'broken';
  to: Place | undefined;
}

/** Everything that a session can reach, with the scope of each node. */
export interface Survey {
  /** Nearest to the entry first, each with its shortest route. Only an abort ending can have several places. */
  places: Map<Place, Route<Place>>;
  links: Link[];
  abortEndings: ReadonlySet<GraphNode>;
}

/** Whether a parallel node's first exit with a target looks like anything but a join exit. */
export function hasInvalidJoin(node: GraphNode, abortEndings: ReadonlySet<GraphNode>): boolean {
  if (!node.join) return false;
  const { definition, target } = node.join;
  return fieldsUnfitForJoin(definition).length > 0 || target === node || (!!target && abortEndings.has(target));
}

function depthIn(fork: Place | undefined): number {
  return fork ? fork.depth + 1 : 0;
}

/** Whether it is a step's `leaves_fork` exit, which lands outside the step's own scope. */
export function escapes({ from, edge }: Pick<Link, 'from' | 'edge'>): boolean {
  return edge.effect === 'leave' && from.node.role === 'step';
}

/** Where a link starts as seen from the scope that it lands in: an escape is a way out of its fork. */
export function originOf(link: Link): Place {
  return (escapes(link) && link.from.fork) || link.from;
}

function linksFrom(from: Place, abortEndings: ReadonlySet<GraphNode>, forkDepth: number): Link[] {
  const { node } = from;
  if (node.role === 'terminal') return [];
  // With the exits out of order, one that is ignored for now is probably the join that was meant.
  const followsIgnored = hasInvalidJoin(node, abortEndings);
  const exits = node.exits.filter(({ effect }) => effect !== 'stay' && (effect !== 'ignored' || followsIgnored));
  return [...exits, ...node.branches].map((edge) => {
    const fork = edge.effect === 'branch' ? from : escapes({ from, edge }) ? from.fork?.fork : from.fork;
    const isBroken = !edge.target || (edge.target === node && (edge.effect === 'join' || edge.effect === 'branch'));
    const outcome =
      isBroken || depthIn(fork) > forkDepth ? 'broken' : edge.target === fork?.node ? 'returns' : 'arrives';
    return { from, edge, fork, outcome, to: undefined };
  });
}

/** Links that wait to be followed: those into the outermost scope first, then in order of discovery. */
class Frontier {
  readonly #levels: { links: Link[]; taken: number }[] = [];
  #depth = 0;

  add(link: Link): void {
    const depth = depthIn(link.fork);
    (this.#levels[depth] ??= { links: [], taken: 0 }).links.push(link);
    this.#depth = Math.min(this.#depth, depth);
  }

  take(): Link | undefined {
    for (; this.#depth < this.#levels.length; this.#depth++) {
      const level = this.#levels[this.#depth];
      if (level && level.taken < level.links.length) return level.links[level.taken++];
    }
    return undefined;
  }
}

/** Outer scopes claim their nodes first, so the link that is blamed for a bypass is the one that leaves a branch. */
function settle(entry: GraphNode, abortEndings: ReadonlySet<GraphNode>, forkDepth: number): Place {
  const homes = new Map<GraphNode, Place>();
  const frontier = new Frontier();
  const claim = (node: GraphNode, fork: Place | undefined): Place => {
    const place: Place = { node, fork, depth: depthIn(fork), links: [], arrivals: [] };
    homes.set(node, place);
    place.links = linksFrom(place, abortEndings, forkDepth);
    for (const link of place.links) if (link.outcome === 'arrives') frontier.add(link);
    return place;
  };
  const start = claim(entry, undefined);
  for (let link = frontier.take(); link?.edge.target; link = frontier.take()) {
    const { target } = link.edge;
    const home = homes.get(target);
    // All that matters to an abort ending is the fewest forks that can be open around it, for it may leave them.
    const isShallower = home && abortEndings.has(target) && depthIn(link.fork) < home.depth;
    link.to = !home || isShallower ? claim(target, link.fork) : home;
    const mayShare = abortEndings.has(target) || abortEndings.has(link.from.node);
    if (link.to.fork === link.fork) link.to.arrivals.push(link);
    else if (!mayShare) link.outcome = 'crosses';
  }
  return start;
}

/** Forks nested deeper than `forkDepth` are not entered. */
export function surveyOf(outline: Outline, forkDepth: number): Survey {
  const { entries, byKey } = outline;
  const abortEndings = abortEndingsOf(outline);
  const candidates = entries.map((node) => byKey.get(node.key) ?? node);
  const entry = candidates.find((node) => node.incoming.every((edge) => edge.effect !== 'branch')) ?? candidates[0];
  const places = search(entry ? [settle(entry, abortEndings, forkDepth)] : [], ({ links }) =>
    links.flatMap(({ to, fork }) => (to && to.fork === fork ? to : [])),
  );
  return { places, links: [...places.keys()].flatMap(({ links }) => links), abortEndings };
}

/** The shortest chain to a place from `fork`, or else from the entry. */
export function traceTo({ places }: Survey, place: Place, fork: Place | undefined): GraphNode[] {
  const chain: GraphNode[] = [];
  for (let route = places.get(place); route; route = route.at === fork ? undefined : route.previous) {
    chain.push(route.at.node);
  }
  return chain.reverse();
}

/** The shortest chain from the start of the scope that a link lands in, to the link's target. */
export function traceThrough(survey: Survey, { from, edge, fork }: Link): GraphNode[] {
  return [...traceTo(survey, from, fork), ...(edge.target ? [edge.target] : [])];
}
