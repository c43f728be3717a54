import { DEFAULT_LIMITS, edgesOf, surveyOf, type Edge, type GraphNode, type Outline } from '#engine';

/** The ends of an arrow that are not items: the two bars of the fork that the scope belongs to. */
export const FORK_BAR = 'fork';
export const JOIN_BAR = 'join';

/** A node, or a stand-in for an edge's target that is missing or is drawn in another scope. */
export type Item = { id: string; node: GraphNode } | { id: string; jump: Edge };

export interface Arrow {
  from: string;
  to: string;
  /** More than one where a crowd of edges with the same ends is drawn as one. */
  edges: [Edge, ...Edge[]];
  /** It starts on a fork's frame, because it gets out of the fork without passing its join. */
  escapes: boolean;
}

export interface Scope {
  items: Item[];
  arrows: Arrow[];
}

/** What is drawn inside each parallel node, and under `undefined` at the top level. */
export type Scopes = Map<GraphNode | undefined, Scope>;

type Homes = Map<GraphNode, GraphNode | undefined>;

const MOST_UNREACHABLE_PARTS = 20;
const MOST_PARALLEL_ARROWS = 4;

/** The fork that each node lives in, nearest to the entry first. A draft's unreachable parts are surveyed too. */
function homesOf(outline: Outline): Homes {
  const homes: Homes = new Map();
  const adopt = (entries: GraphNode[]): void => {
    for (const { node, fork } of surveyOf({ ...outline, entries }, DEFAULT_LIMITS.forkDepth).places.keys()) {
      if (!homes.has(node)) homes.set(node, fork?.node);
    }
  };
  adopt(outline.entries);
  let parts = 0;
  for (const node of outline.nodes) {
    if (homes.has(node)) continue;
    homes.set(node, undefined);
    if (edgesOf(node).length > 0 && parts++ < MOST_UNREACHABLE_PARTS) adopt([node]);
  }
  return homes;
}

/** An exit that ends where it began is written on its node, not drawn. */
export function staysPut({ effect, owner, target }: Edge): boolean {
  return effect === 'stay' || (effect !== 'branch' && target === owner);
}

function bundled(arrows: Arrow[]): Arrow[] {
  const alike = Map.groupBy(arrows, ({ from, to, escapes }) => `${from} ${to} ${escapes}`);
  return [...alike.values()].flatMap((group) =>
    group[0] && group.length > MOST_PARALLEL_ARROWS
      ? { ...group[0], edges: group.flatMap(({ edges }) => edges) as Arrow['edges'] }
      : group,
  );
}

/** Sorts a graph into scopes so that no arrow crosses a fork's frame. Any graph will do, valid or not. */
export function scopesOf(outline: Outline): Scopes {
  const homes = homesOf(outline);
  const scopes: Scopes = new Map();
  const scopeOf = (fork: GraphNode | undefined): Scope => {
    const scope = scopes.get(fork) ?? { items: [], arrows: [] };
    scopes.set(fork, scope);
    return scope;
  };

  const drawWithin = (fork: GraphNode | undefined, from: string, edge: Edge, escapes: boolean): boolean => {
    const { target, effect } = edge;
    const returns = target === fork && effect !== 'branch';
    if (!target || !(returns || homes.get(target) === fork)) return false;
    scopeOf(fork).arrows.push({ from, to: returns ? JOIN_BAR : target.path, edges: [edge], escapes });
    return true;
  };

  const draw = (edge: Edge): void => {
    const { owner, effect } = edge;
    const [home, from] = effect === 'branch' ? [owner, FORK_BAR] : [homes.get(owner), owner.path];
    const escapes = owner.role === 'parallel' && effect !== 'branch' && effect !== 'join';
    const leavesHome = home && effect === 'leave' && !escapes;
    if (!leavesHome && drawWithin(home, from, edge, escapes)) return;
    scopeOf(home).items.push({ id: edge.path, jump: edge });
    scopeOf(home).arrows.push({ from, to: edge.path, edges: [edge], escapes });
    for (let frame = home; frame && frame !== edge.target; frame = homes.get(frame)) {
      if (drawWithin(homes.get(frame), frame.path, edge, true)) return;
    }
  };

  for (const [node, home] of homes) scopeOf(home).items.push({ id: node.path, node });
  for (const node of homes.keys()) for (const edge of edgesOf(node)) if (!staysPut(edge)) draw(edge);
  for (const scope of scopes.values()) scope.arrows = bundled(scope.arrows);
  return scopes;
}
