import { expect, test } from '@jest/globals';
import { edgesOf, GraphSchema, outlineOf, type Graph } from '#engine';
import { drawingOf } from '../../apps/console/src/graph/layout.js';
import { staysPut } from '../../apps/console/src/graph/scopes.js';
import { VALIDATION_CASES, VISA_GRAPH } from '../support/cases.js';
import { Random, randomGraph } from '../support/random-storyline.js';
import { end, fork, leave, sketch, step } from '../support/sketch.js';
import { smallGraph } from '../support/small-graph.js';
import './group-by.js';

const draw = (graph: Graph) => drawingOf(outlineOf(graph));
const overlap = (a: any, b: any) =>
  a.x + 1 < b.x + b.width && b.x + 1 < a.x + a.width && a.y + 1 < b.y + b.height && b.y + 1 < a.y + a.height;
const holds = (frame: any, box: any) =>
  box.x >= frame.x && box.x + box.width <= frame.x + frame.width && overlap(frame, box);

function faultsOf(graph: Graph) {
  const outline = outlineOf(graph);
  const { boxes, lines } = drawingOf(outline);
  const drawnEdges = new Set(lines.flatMap(({ arrow }) => arrow.edges));
  const solid = boxes.filter(({ kind }) => kind !== 'label');
  const stretches = lines.flatMap(({ points }) =>
    points.slice(1).map(({ x, y }, at) => {
      const from = points[at]!;
      return {
        x: Math.min(x, from.x),
        y: Math.min(y, from.y),
        width: Math.abs(x - from.x),
        height: Math.abs(y - from.y),
      };
    }),
  );
  return [
    ...outline.nodes
      .filter(({ path }) => boxes.filter(({ id }) => id === path).length !== 1)
      .map(({ path }) => `${path} is not drawn once`),
    ...outline.nodes
      .flatMap(edgesOf)
      .filter((edge) => !staysPut(edge) && !drawnEdges.has(edge))
      .map(({ path }) => `${path} is not drawn`),
    ...boxes
      .filter((box, at) => boxes.slice(0, at).some((other) => other.id === box.id || overlap(box, other)))
      .map(({ id }) => `${id} covers a box`),
    ...solid
      .filter((box) => stretches.some((stretch) => overlap(box, stretch)))
      .map(({ id }) => `a line crosses ${id}`),
    ...[...boxes, ...stretches].filter(({ x, y }) => !Number.isFinite(x + y)).map(() => 'something has no place'),
  ];
}

test('branches run side by side, in declared order, from the fork bar down into the join bar', () => {
  const { boxes, lines } = draw(GraphSchema.parse(VISA_GRAPH));
  const box = (key: string, kind = 'node') => boxes.find((it: any) => it.kind === kind && it.node.key === key)!;
  const join = box('collect', 'join');
  const xs = ['p1', 'b1', 'i1'].map((key) => box(key).x);
  expect(xs).toEqual(xs.toSorted((a, b) => a - b));
  const returns = lines.filter(({ arrow }) => arrow.edges[0].target?.key === 'collect');
  expect(returns.map(({ points }) => points.at(-1)!.y)).toEqual([join.y, join.y, join.y]);
  expect(box('collect', 'fork').y).toBeLessThan(box('p1').y);
  expect(box('submit').y).toBeGreaterThan(join.y);
});

test('a nested fork lies in its outer frame, and a way out of a fork starts on the frame', () => {
  const { frames, lines, boxes } = draw(
    sketch([
      fork('outer', ['inner', 'a'], 'done'),
      fork('inner', ['b'], 'outer'),
      step('a', 'outer', leave('talk')),
      step('b', 'inner'),
      step('talk', 'done'),
      end('done'),
    ]),
  );
  const inside = (frame: any) => boxes.flatMap((box) => (box.kind === 'node' && holds(frame, box) ? box.node.key : []));
  expect(frames.map(inside)).toEqual([['b', 'a'], ['b']]);
  const escapes = lines.filter(({ arrow }) => arrow.escapes);
  expect(escapes.map(({ arrow, points }) => [arrow.edges[0].target?.key, points[0]!.y])).toEqual([
    ['talk', frames[0]!.y + frames[0]!.height],
  ]);
});

test('an arrow too long to follow ends in a stand-in for its target', () => {
  const steps = Array.from({ length: 200 }, (_, at) => step(`n${at}`, `n${at + 1}`, 'quit'));
  const { boxes } = draw(sketch([...steps, end('n200'), end('quit')]));
  const standIns = boxes.flatMap((box) => (box.kind === 'jump' ? box.edge.target!.key : []));
  expect(standIns).toEqual(Array(194).fill('quit'));
});

test('a fork of 1,000 branches wraps into rows', () => {
  const keys = Array.from({ length: 1000 }, (_, at) => `b${at}`);
  const { width, height, boxes } = draw(
    sketch([fork('all', keys, 'done'), ...keys.map((key) => step(key, 'all')), end('done')]),
  );
  expect(boxes.filter(({ kind }) => kind === 'node')).toHaveLength(1001);
  expect(width / height).toBeLessThan(2);
});

test.each(VALIDATION_CASES)('draws the whole of: $name', ({ graph }) => {
  expect(faultsOf(GraphSchema.parse(graph))).toEqual([]);
});

test('any graph, sound or not, is drawn whole, with no box or line across another box', () => {
  for (let seed = 1; seed <= 30; seed++) {
    const graphs = [smallGraph(new Random(seed)), GraphSchema.parse(randomGraph(new Random(seed), { rich: true }))];
    expect({ seed, faults: graphs.flatMap(faultsOf) }).toEqual({ seed, faults: [] });
  }
});
