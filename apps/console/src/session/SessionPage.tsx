import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useDeferredValue, useEffect, useMemo, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { compile, type Graph, type SessionEvent, type View } from '#engine';
import { CommandDialog, type Prompt } from '../commands/CommandDialog.js';
import { GraphView } from '../graph/GraphView.js';
import { paths } from '../paths.js';
import { REFRESH_MS, service } from '../service.js';
import { useStoryline } from '../storylines/queries.js';
import { count } from '../ui/format.js';
import { Empty, Loaded, Loading, Problem } from '../ui/Notice.js';
import { Badge } from '../ui/State.js';
import { eventLine } from './event-line.js';
import { PositionTree } from './Positions.js';
import { progressOverlay } from './progress-overlay.js';
import { replay } from './replay.js';
import { Scrubber } from './Scrubber.js';
import { SessionHead } from './SessionHead.js';
import { Timeline } from './Timeline.js';
import { useEvents } from './useEvents.js';
import { useScrubbing } from './useScrubbing.js';

function Now(props: { view: View; pastAt: string | undefined; onPrompt: (prompt: Prompt) => void }): ReactNode {
  const { view, pastAt } = props;
  const data = useMemo(() => JSON.stringify(view.data, null, 2), [view.data]);
  return (
    <section className="panel now" aria-label="Tasks and options">
      <header>
        <h2>{pastAt ? `After event ${count(view.seq)}` : view.status === 'active' ? 'Now' : 'How it ended'}</h2>
        {pastAt && <Badge state="warning">Replay, read only</Badge>}
      </header>
      <div className="scrolls padded stack" tabIndex={0}>
        <PositionTree {...props} />
        {view.status === 'cancelled' && <p className="muted">It was cancelled. Go back to see where it stood.</p>}
        {data !== '{}' && (
          <details open>
            <summary>Data</summary>
            <code className="block">{data}</code>
          </details>
        )}
      </div>
    </section>
  );
}

function Session({ latest, graph, events }: { latest: View; graph: Graph; events: SessionEvent[] }): ReactNode {
  const id = latest.session_id;
  const [wanted, scrub] = useScrubbing(id);
  const [prompt, setPrompt] = useState<Prompt>();
  const seq = wanted !== undefined && wanted < events.length ? wanted : undefined;
  const goTo = (to: number): void => scrub(to < events.length ? Math.max(to, 1) : undefined);

  const compiled = useMemo(() => compile(graph), [graph]);
  const shownSeq = useDeferredValue(seq);
  const [view, overlay] = useMemo(() => {
    const past = events.slice(0, shownSeq ?? latest.seq);
    const shown = shownSeq === undefined ? latest : replay(compiled, id, past);
    return [shown, progressOverlay(shown, past)];
  }, [compiled, events, id, latest, shownSeq]);
  const newest = eventLine(events.at(-1) as SessionEvent);
  const pastAt = shownSeq === undefined ? undefined : events[shownSeq - 1]?.at;

  return (
    <>
      <SessionHead view={latest} isPast={seq !== undefined} onPrompt={setPrompt} />
      <div className="split">
        <div className="stage">
          <GraphView graph={graph} overlay={overlay} follow={(view.steps[0] ?? view.forks.at(-1))?.node} />
          <Scrubber event={events.at((seq ?? 0) - 1) as SessionEvent} lastSeq={events.length} onScrub={goTo} />
        </div>
        <div className="side">
          <Now view={view} pastAt={pastAt} onPrompt={setPrompt} />
          <Timeline events={events} seq={seq} onChoose={goTo} />
        </div>
      </div>
      <p className="unseen" role="status">
        {[newest.title, newest.about].join(' ')}
      </p>
      {prompt && <CommandDialog prompt={prompt} onClose={() => setPrompt(undefined)} />}
    </>
  );
}

function Erased({ view }: { view: View }): ReactNode {
  return (
    <>
      <SessionHead view={view} isPast={false} onPrompt={() => undefined} />
      <Empty title="This session was erased">
        <p>Its subject, data and events are gone. Only the record of the erasure is kept, and can be verified.</p>
      </Empty>
    </>
  );
}

function Following({ latest, query }: { latest: View; query: UseQueryResult<View> }): ReactNode {
  const { events, error, retry } = useEvents(latest.session_id);
  const storyline = useStoryline(latest.storyline, latest.version);

  // One fetch at a time, so the view keeps moving however fast the events come.
  const { isFetching, isError, refetch } = query;
  const isBehind = latest.seq < (events?.at(-1)?.seq ?? 0);
  useEffect(() => {
    if (isBehind && !isFetching && !isError) void refetch();
  }, [isBehind, isFetching, isError, latest, refetch]);

  return (
    <>
      <Problem error={error}>
        <button className="end" onClick={retry}>
          Try again
        </button>
      </Problem>
      <Loaded query={storyline} what="its storyline">
        {({ graph }) =>
          events?.[0]?.seq === 1 ? (
            <Session latest={latest} graph={graph} events={events} />
          ) : (
            !error && <Loading what="its history" />
          )
        }
      </Loaded>
    </>
  );
}

export function SessionPage({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ['session', id],
    queryFn: () => service.getSession(id),
    // A guard can change with time alone, and a session that has ended can still be erased.
    refetchInterval: REFRESH_MS,
  });
  return (
    <div className="workspace">
      <Loaded query={query} what="this session" instead={<Link href={paths.sessions()}>See all sessions</Link>}>
        {(view) => (view.status === 'erased' ? <Erased view={view} /> : <Following latest={view} query={query} />)}
      </Loaded>
    </div>
  );
}
