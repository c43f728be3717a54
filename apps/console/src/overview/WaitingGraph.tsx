import { useMemo, type ReactNode } from 'react';
import type { Statistics } from '#api';
import { GraphView } from '../graph/GraphView.js';
import { PLAIN, type Overlay } from '../graph/overlay.js';
import { useStoryline } from '../storylines/queries.js';
import { count } from '../ui/format.js';
import { Loaded } from '../ui/Notice.js';

function waitingOverlay({ nodes }: Statistics): Overlay {
  const standing = new Map(nodes.map(({ node, sessions }) => [node, sessions]));
  return {
    ...PLAIN,
    node: ({ key }) => {
      const sessions = standing.get(key);
      return sessions ? { state: 'active', note: count(sessions) } : {};
    },
  };
}

export function WaitingGraph({ statistics, version }: { statistics: Statistics; version: number }): ReactNode {
  const storyline = useStoryline(statistics.storyline, version);
  const overlay = useMemo(() => waitingOverlay(statistics), [statistics]);
  return (
    <div className="card panel waiting-graph">
      <header>
        <h2>On the graph</h2>
        <span className="muted clip">Active sessions of every version, drawn on version {version}.</span>
      </header>
      <Loaded query={storyline} what="the graph">
        {({ graph }) => <GraphView graph={graph} overlay={overlay} letsPageScroll />}
      </Loaded>
    </div>
  );
}
