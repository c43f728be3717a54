import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import { downwardOrder } from './order.js';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

/** In place of a box's index: the lane's upper and lower border. */
export const TOP = -1;
export const BOTTOM = -2;

interface Link {
  from: number;
  to: number;
  label: Size;
  /** A heavier link is kept straighter. */
  weight: number;
}

/** A lane as bare geometry, so that lanes of the same shape can share one layout. */
interface LaneShape {
  boxes: Size[];
  links: Link[];
}

export interface Route {
  /** From source to target. Neighbours that differ in x have nothing between them. */
  points: Point[];
  label: Point;
}

export interface LaneLayout extends Size {
  boxes: Rect[];
  routes: Route[];
}

const PORT_INSET = 22;
const PORT_GAP = 18;

/** The links, with those that close a loop turned round. */
function downwardLinks({ boxes, links }: LaneShape): Link[] {
  const order = downwardOrder([TOP, ...boxes.keys()], links);
  const place = (box: number): number => order.get(box) ?? 0;
  return links.map((link) => (place(link.from) < place(link.to) ? link : { ...link, from: link.to, to: link.from }));
}

function rank(boxes: Size[], links: Link[]): Graph<GraphLabel, NodeLabel, EdgeLabel> {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 14, ranksep: 46 });
  const addLink = ({ from, to, label, weight }: Link, name: string): void => {
    for (const end of [from, to]) graph.setNode(`box${end}`, { ...(boxes[end] ?? { width: 1, height: 1 }) });
    graph.setEdge(`box${from}`, `box${to}`, { ...label, weight, labelpos: 'c' }, name);
  };
  boxes.forEach((box, index) => graph.setNode(`box${index}`, { ...box }));
  // Where the order is free, dagre puts the later link on the left.
  for (const [index, link] of [...links.entries()].reverse()) addLink(link, `link${index}`);
  if (graph.hasNode(`box${BOTTOM}`)) {
    // With every box above the lower border, a link that drops on to the join bar can hit nothing.
    const ends = [...boxes.keys()].filter((box) => graph.outEdges(`box${box}`)?.length === 0);
    for (const from of ends) addLink({ from, to: BOTTOM, label: { width: 0, height: 0 }, weight: 1 }, 'unseen');
  }
  layout(graph, { useDynamic: false });
  return graph;
}

/** Moves the ends of the lines that meet one side of a box on to that side, apart from each other. */
function dock(box: Rect, ends: Point[][]): void {
  const gap = Math.min(PORT_GAP, (box.width - 2 * PORT_INSET) / ends.length);
  ends.sort(([a], [b]) => (a?.x ?? 0) - (b?.x ?? 0));
  ends.forEach((points, index) => {
    const least = box.x + PORT_INSET + index * gap;
    const most = box.x + box.width - PORT_INSET - (ends.length - 1 - index) * gap;
    for (const point of points) point.x = Math.min(Math.max(point.x, least), most);
  });
}

/** Lays a lane out from top to bottom. Lines run straight down through each rank, and bend only between ranks. */
export function layOutLane(shape: LaneShape): LaneLayout {
  const links = downwardLinks(shape);
  const graph = rank(shape.boxes, links);
  const edges = links.map(({ from, to }, index) => graph.edge(`box${from}`, `box${to}`, `link${index}`));
  const boxes = shape.boxes.map(({ width, height }, index) => {
    const { x = 0, y = 0 } = graph.node(`box${index}`);
    return { x: x - width / 2, y: y - height / 2, width, height };
  });

  const rankHeights = new Map<number, number>();
  for (const { y = 0, height = 0 } of [...graph.nodes().map((id) => graph.node(id)), ...edges]) {
    rankHeights.set(y, Math.max(rankHeights.get(y) ?? 0, height));
  }
  const through = ({ x, y }: Point): [Point, Point] => {
    const half = (rankHeights.get(y) ?? 0) / 2;
    return [
      { x, y: y - half },
      { x, y: y + half },
    ];
  };

  const sides = boxes.map(() => ({ top: [] as Point[][], bottom: [] as Point[][] }));
  const endAt = (index: number, side: 'top' | 'bottom', { x, y }: Point): Point[] => {
    const box = boxes[index];
    if (!box) return [{ x, y }];
    const [rankTop, rankBottom] = through({ x, y: box.y + box.height / 2 });
    const points = side === 'top' ? [rankTop, { x, y: box.y }] : [{ x, y: box.y + box.height }, rankBottom];
    sides[index]?.[side].push(points);
    return points;
  };
  const routes = links.map((link, index) => {
    const { points = [], x, y } = edges[index] ?? {};
    const middle = points.slice(1, -1).flatMap(through);
    const [first = { x: 0, y: 0 }, last = first] = [middle[0], middle.at(-1)];
    const line = [...endAt(link.from, 'bottom', first), ...middle, ...endAt(link.to, 'top', last)];
    return { points: link === shape.links[index] ? line : line.reverse(), label: { x: x ?? first.x, y: y ?? first.y } };
  });
  boxes.forEach((box, index) => Object.values(sides[index] ?? {}).forEach((ends) => dock(box, ends)));

  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes, routes };
}
