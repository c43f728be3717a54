import type { Edge, GraphNode, Outline } from '#engine';
import { arrowCaption, hasLongTitle, jumpCaption, stayCaption } from './captions.js';
import { BOTTOM, layOutLane, TOP, type LaneLayout, type Point, type Rect, type Size } from './lane-layout.js';
import { lanesOf } from './lanes.js';
import { FORK_BAR, JOIN_BAR, scopesOf, type Arrow, type Item, type Scope, type Scopes } from './scopes.js';

export type Box = Rect & { id: string } & (
    { kind: 'node' | 'fork' | 'join'; node: GraphNode } | { kind: 'jump'; edge: Edge } | { kind: 'label'; arrow: Arrow }
  );

export interface Line {
  arrow: Arrow;
  points: Point[];
}

export interface Drawing extends Size {
  boxes: Box[];
  lines: Line[];
  /** One around each fork, from its fork bar to its join bar. Outer frames come first. */
  frames: Rect[];
  /** In a fork too wide for one row of lanes: the bars' extensions to the other rows. */
  rails: Point[][];
}

/** Something measured, which can then be drawn with its top left corner anywhere. */
interface Block extends Size {
  draw(at: Point, drawing: Drawing): void;
}

const NODE = { width: 176, height: 48 };
const LINE_HEIGHT = 17;
const BAR = { inset: 10, height: 34, leastWidth: 280 };
const FRAME_PADDING = 26;
const LANE_GAP = 22;
const ROW_GAP = 20;
const MOST_LANES_IN_ONE_ROW = 8;

/** An estimate, in steps so that similar lanes have the same shape. Text that does not fit is cut short. */
function textWidth(characters: number): number {
  return Math.min(Math.ceil((characters * 6.2 + 34) / 16) * 16, NODE.width);
}

function nodeSize(node: GraphNode): Size {
  const extraLines = [hasLongTitle(node), stayCaption(node)].filter(Boolean).length;
  return { width: NODE.width + (node.role === 'terminal' ? 24 : 0), height: NODE.height + extraLines * LINE_HEIGHT };
}

function labelSize(arrow: Arrow): Size {
  const { name, terms } = arrowCaption(arrow);
  const roomForCount = arrow.from === FORK_BAR ? 3 : 0;
  return { width: textWidth(Math.max(name.length + roomForCount, terms.length - 6)), height: terms ? 34 : 20 };
}

function moved<Shape extends Point>(shape: Shape, by: Point): Shape {
  return { ...shape, x: shape.x + by.x, y: shape.y + by.y };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

interface Lane extends Size {
  /** Lines from the fork bar start at `at.y`, and those to the join bar end at `bottom`. */
  draw(at: Point, bottom: number, drawing: Drawing): void;
}

interface Row extends Size {
  lanes: Lane[];
}

function rowsOf(lanes: Lane[]): Row[] {
  const perRow = Math.max(MOST_LANES_IN_ONE_ROW, Math.ceil(Math.sqrt(lanes.length * 1.4)));
  return [...Map.groupBy(lanes, (_, index) => Math.floor(index / perRow)).values()].map((row) => ({
    lanes: row,
    width: sum(row.map(({ width }) => width + LANE_GAP)) - LANE_GAP,
    height: Math.max(...row.map(({ height }) => height)),
  }));
}

function sizeOf(rows: Row[]): Size {
  return {
    width: Math.max(0, ...rows.map(({ width }) => width)),
    height: Math.max(0, sum(rows.map(({ height }) => height + ROW_GAP)) - ROW_GAP),
  };
}

/** Returns where each row begins and ends. */
function drawRows(rows: Row[], at: Point, drawing: Drawing): { top: number; bottom: number; right: number }[] {
  let { y } = at;
  return rows.map(({ lanes, width, height }) => {
    const span = { top: y, bottom: y + height, right: at.x + width };
    let { x } = at;
    for (const lane of lanes) {
      lane.draw({ x, y }, span.bottom, drawing);
      x += lane.width + LANE_GAP;
    }
    y = span.bottom + ROW_GAP;
    return span;
  });
}

/** Measures from the inside out: a fork is laid out first, and is then one block in the scope around it. */
class Measurer {
  readonly #layouts = new Map<string, LaneLayout>();

  constructor(readonly scopes: Scopes) {}

  rows(fork: GraphNode | undefined): Row[] {
    const scope = this.scopes.get(fork);
    return rowsOf(scope ? lanesOf(scope).map((lane) => this.#lane(lane)) : []);
  }

  #item(item: Item): Block {
    if ('node' in item && item.node.role === 'parallel') return this.#frame(item.node);
    const [content, size] =
      'node' in item
        ? [{ kind: 'node', node: item.node } as const, nodeSize(item.node)]
        : [{ kind: 'jump', edge: item.jump } as const, { width: textWidth(jumpCaption(item.jump).length), height: 24 }];
    return { ...size, draw: (at, { boxes }) => boxes.push({ id: item.id, ...content, ...at, ...size }) };
  }

  #frame(node: GraphNode): Block {
    const rows = this.rows(node);
    const inside = sizeOf(rows);
    const width = Math.max(inside.width + 2 * FRAME_PADDING, BAR.leastWidth);
    const height = Math.max(inside.height, ROW_GAP) + 2 * (BAR.inset + BAR.height);
    const draw = (at: Point, drawing: Drawing): void => {
      const bar = { node, x: at.x + BAR.inset, width: width - 2 * BAR.inset, height: BAR.height };
      const [top, bottom] = [at.y + BAR.inset + BAR.height, at.y + height - BAR.inset - BAR.height];
      drawing.frames.push({ ...at, width, height });
      drawing.boxes.push({ ...bar, kind: 'fork', id: node.path, y: at.y + BAR.inset });
      const spans = drawRows(rows, { x: at.x + (width - inside.width) / 2, y: top }, drawing);
      drawing.boxes.push({ ...bar, kind: 'join', id: `${node.path} join`, y: bottom });
      const [left, right] = [bar.x + 6, bar.x + bar.width - 6];
      for (const { top: y, right: x } of spans.slice(1)) {
        drawing.rails.push([
          { x: left, y: top },
          { x: left, y },
          { x, y },
        ]);
      }
      for (const { bottom: y } of spans.slice(0, -1)) {
        drawing.rails.push([
          { x: left + FRAME_PADDING, y },
          { x: right, y },
          { x: right, y: bottom },
        ]);
      }
    };
    return { width, height, draw };
  }

  #layOut({ items, arrows }: Scope, blocks: Block[]): LaneLayout {
    const indexes = new Map(items.map(({ id }, index) => [id, index]));
    const shape = {
      boxes: blocks.map(({ width, height }) => ({ width, height })),
      links: arrows.map((arrow) => ({
        from: indexes.get(arrow.from) ?? TOP,
        to: indexes.get(arrow.to) ?? BOTTOM,
        label: labelSize(arrow),
        weight: arrow.edges[0].effect === 'join' ? 4 : 2,
      })),
    };
    const signature = JSON.stringify(shape);
    const layout = this.#layouts.get(signature) ?? layOutLane(shape);
    this.#layouts.set(signature, layout);
    return layout;
  }

  #lane(lane: Scope): Lane {
    const blocks = lane.items.map((item) => this.#item(item));
    const { width, height, boxes, routes } = this.#layOut(lane, blocks);
    const draw = (at: Point, bottom: number, drawing: Drawing): void => {
      boxes.forEach(({ x, y }, index) => blocks[index]?.draw(moved({ x, y }, at), drawing));
      routes.forEach((route, index) => {
        const arrow = lane.arrows[index] as Arrow;
        const points = route.points.map((point) => moved(point, at));
        const [start, end] = [points[0] as Point, points.at(-1) as Point];
        if (arrow.from === FORK_BAR) start.y = at.y;
        if (arrow.to === JOIN_BAR) end.y = bottom;
        if (arrow.edges[0].effect === 'join' && !arrow.escapes && end.y > start.y) start.y -= BAR.inset;
        drawing.lines.push({ arrow, points });
        const size = labelSize(arrow);
        const corner = moved({ x: route.label.x - size.width / 2, y: route.label.y - size.height / 2 }, at);
        drawing.boxes.push({
          kind: 'label',
          id: `${arrow.from} ${arrow.edges[0].path} label`,
          arrow,
          ...corner,
          ...size,
        });
      });
    };
    return { width, height, draw };
  }
}

/** Each fork is a frame in which its branches run down, side by side, from a fork bar into a join bar. */
export function drawingOf(outline: Outline): Drawing {
  const rows = new Measurer(scopesOf(outline)).rows(undefined);
  const drawing: Drawing = { ...sizeOf(rows), boxes: [], lines: [], frames: [], rails: [] };
  drawRows(rows, { x: 0, y: 0 }, drawing);
  return drawing;
}
