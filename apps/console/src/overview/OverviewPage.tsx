import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Statistics, StorylineSummary } from '#api';
import { paths, useParameters } from '../paths.js';
import { service, storylinesQuery } from '../service.js';
import { NoStorylines } from '../storylines/StorylinesPage.js';
import { count, duration } from '../ui/format.js';
import { Empty, Loaded, Loading } from '../ui/Notice.js';
import { PageHead } from '../ui/PageHead.js';
import { StateIcon } from '../ui/State.js';
import { BarChart } from './BarChart.js';
import { statisticsQuery } from './statistics.js';
import { WaitingGraph } from './WaitingGraph.js';

function Tiles({ statistics: { storyline, sessions, lag_ms } }: { statistics: Statistics }): ReactNode {
  return (
    <div className="tiles">
      {(['active', 'completed', 'aborted', 'cancelled'] as const).map((status) => (
        <Link key={status} className="card" href={paths.sessions({ storyline, status })}>
          <span className="row">
            <span className="row" aria-hidden>
              <StateIcon state={status} />
            </span>
            {status}
          </span>
          <b>{count(sessions[status])}</b>
        </Link>
      ))}
      <p className="card" title="The age of the oldest command that lists and charts do not show yet">
        <span>Projector lag</span>
        <b>{duration(lag_ms)}</b>
      </p>
    </div>
  );
}

function Charts({ statistics }: { statistics: Statistics }): ReactNode {
  const { storyline, sessions, nodes, branches } = statistics;
  if (Object.values(sessions).every((number) => number === 0)) {
    return (
      <Empty title="This storyline has no sessions yet">
        <p>Once it has, you will see where they wait and which branch holds their joins up.</p>
        <Link className="button primary" href={paths.storyline(storyline)}>
          Open it and start one
        </Link>
      </Empty>
    );
  }
  return (
    <div className="charts">
      <BarChart
        title="Branches that sessions wait on"
        about="Active sessions in which the branch is pending or active."
        empty="No session waits on a branch."
        bars={branches
          .filter(({ waiting }) => waiting > 0)
          .map(({ branch, waiting }) => ({
            name: branch,
            value: waiting,
            text: count(waiting),
            href: paths.sessions({ storyline, waiting_on: branch }),
          }))}
      />
      <BarChart
        title="Branches that hold joins up"
        about="Joins for which the branch was the last to complete."
        empty="No join has fired yet."
        bars={branches
          .filter(({ finished_last }) => finished_last > 0)
          .map(({ branch, finished_last }) => ({
            name: branch,
            value: finished_last,
            text: count(finished_last),
          }))}
      />
      <BarChart
        title="Where sessions stand"
        about="Active sessions on each node."
        empty="No session is active."
        bars={nodes.map(({ node, sessions: value }) => ({
          name: node,
          value,
          text: count(value),
          href: paths.sessions({ storyline, status: 'active', node }),
        }))}
      />
      <BarChart
        title="How long branches take"
        about="From entered to completed: the median, and the 95th percentile as a line."
        empty="No branch has been completed yet."
        bars={branches
          .filter(({ median_ms }) => median_ms !== null)
          .map(({ branch, median_ms, p95_ms }) => ({
            name: branch,
            value: median_ms ?? 0,
            reach: p95_ms ?? 0,
            text: `${duration(median_ms ?? 0)} / ${duration(p95_ms ?? 0)}`,
          }))}
      />
    </div>
  );
}

function Overview({ storylines, chosen }: { storylines: StorylineSummary[]; chosen: string }): ReactNode {
  const [, navigate] = useLocation();
  const query = useQuery(statisticsQuery(chosen));
  const summary = storylines.find(({ key }) => key === chosen);
  const version = summary?.published_version ?? summary?.latest_version;
  return (
    <>
      <PageHead title="Overview">
        <select aria-label="Storyline" value={chosen} onChange={({ target }) => navigate(paths.overview(target.value))}>
          {storylines.map(({ key, name }) => (
            <option key={key} value={key}>
              {name} ({key})
            </option>
          ))}
        </select>
        <Link className="button" href={paths.storyline(chosen)}>
          Open
        </Link>
      </PageHead>
      <Loaded query={query} what="the figures" instead={<Link href={paths.storylines}>See all storylines</Link>}>
        {(statistics) => (
          <>
            <Tiles statistics={statistics} />
            <Charts statistics={statistics} />
            {version && <WaitingGraph key={chosen} statistics={statistics} version={version} />}
          </>
        )}
      </Loaded>
    </>
  );
}

/** The storyline of the newest session. A key that may not read sessions has none. */
function useNewestStoryline(): { isPending: boolean; data?: string } {
  return useQuery({
    queryKey: ['newest storyline'],
    queryFn: () => service.listSessions({ limit: 1 }),
    select: ({ sessions }) => sessions[0]?.storyline,
    refetchOnWindowFocus: false,
  });
}

export function OverviewPage(): ReactNode {
  const { storyline } = useParameters();
  const newest = useNewestStoryline();
  return (
    <div className="page">
      <Loaded query={useQuery(storylinesQuery)} what="the overview">
        {(storylines) => {
          if (!storylines[0]) return <NoStorylines />;
          if (!storyline && newest.isPending) return <Loading what="the overview" />;
          return <Overview storylines={storylines} chosen={storyline ?? newest.data ?? storylines[0].key} />;
        }}
      </Loaded>
    </div>
  );
}
