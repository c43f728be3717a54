import { expect, test } from '@jest/globals';
import { GraphSchema, outlineOf } from '#engine';
import { progressOverlay } from '../../apps/console/src/session/progress-overlay.js';
import { replay } from '../../apps/console/src/session/replay.js';
import { VISA_GRAPH } from '../support/cases.js';
import { EngineSession } from '../support/engine.js';
import { Random, randomCommand, randomGraph, randomStartData } from '../support/random-storyline.js';
import './group-by.js';

const eventsOf = ({ history }: EngineSession): any[] =>
  history.map(({ event, at }, index) => ({ ...event, seq: index + 1, at: new Date(at).toISOString() }));

test('a reopened branch loses its trail, and a join that has fired stays full', () => {
  const session = new EngineSession(VISA_GRAPH);
  const { byKey } = outlineOf(GraphSchema.parse(VISA_GRAPH));
  const overlay = () => progressOverlay(session.view(), eventsOf(session));
  const complete = (branch: string, node: string) => {
    session.send({ type: 'EnterBranch', branch });
    session.send({ type: 'TakeExit', node, exit: `${branch} ok` });
  };
  session.send({ type: 'StartSession' });
  complete('bank', 'b1');
  expect(overlay().node(byKey.get('b1')!)).toEqual({ state: 'visited' });
  session.send({ type: 'ReopenBranch', branch: 'bank' });
  expect(overlay().node(byKey.get('b1')!)).toEqual({});
  complete('bank', 'b1');
  complete('passport', 'p1');
  complete('invite', 'i1');
  expect(overlay().join(byKey.get('collect')!)).toEqual({ state: 'completed', progress: { completed: 3, needed: 3 } });
});

test('after any event of any session, a join bar shows what the engine counts', () => {
  let compared = 0;
  for (let seed = 1; seed <= 40; seed++) {
    const random = new Random(seed);
    const graph = GraphSchema.parse(randomGraph(random, { rich: true }));
    const session = new EngineSession(graph);
    if (session.send({ type: 'StartSession', data: randomStartData(random) }).code) continue;
    for (let sent = 0; sent < 40; sent++) session.send(randomCommand(random, session.view()));
    const events = eventsOf(session);
    expect(replay(session.graph, 's1', events)).toEqual(session.view());

    const { byKey } = outlineOf(graph);
    for (let seq = 1; seq <= events.length; seq++) {
      const view = replay(session.graph, 's1', events.slice(0, seq));
      const overlay = progressOverlay(view, events.slice(0, seq));
      for (const node of new Set(view.forks.map(({ node }) => node))) {
        const forks = view.forks.filter((fork) => fork.node === node);
        const sum = (field: 'completed' | 'needed') => forks.reduce((total, fork) => total + fork[field], 0);
        const progress = { completed: sum('completed'), needed: sum('needed') };
        expect({ seed, seq, ...overlay.join(byKey.get(node)!) }).toEqual({ seed, seq, state: 'pending', progress });
        compared++;
      }
    }
  }
  expect(compared).toBeGreaterThan(300);
});
