import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronRight, ChevronsLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { SessionPage, SessionQuery, SessionSummary } from '#api';
import { quoteAll } from '#engine';
import { paths, useCountParameter, useParameters } from '../paths.js';
import { REFRESH_MS, service } from '../service.js';
import { submitting } from '../ui/form.js';
import { count, counted, duration } from '../ui/format.js';
import { Empty, Loaded } from '../ui/Notice.js';
import { PageHead } from '../ui/PageHead.js';
import { Badge } from '../ui/State.js';
import { RelativeTime } from '../ui/Time.js';
import { Filters } from './Filters.js';

const ROOM_FOR_CHARACTERS = 30;

function Chips({ names }: { names: string[] }): ReactNode {
  const shown = [3, 2].find((length) => names.slice(0, length).join('').length <= ROOM_FOR_CHARACTERS) ?? 1;
  return (
    names.length > 0 && (
      <span className="chips" title={quoteAll(names)}>
        {names.slice(0, shown).map((name) => (
          <code key={name} className="clip">
            {name}
          </code>
        ))}
        {names.length > shown && <small>+{count(names.length - shown)}</small>}
      </span>
    )
  );
}

function Row({ session }: { session: SessionSummary }): ReactNode {
  const { session_id, storyline, version } = session;
  return (
    <tr>
      <th scope="row">
        <Link className="clip" href={paths.session(session_id)} title={session_id}>
          {session_id}
        </Link>
      </th>
      <td data-label="Status">
        <Badge state={session.status} />
      </td>
      <td data-label="Subject">{session.subject && <span className="clip">{session.subject}</span>}</td>
      <td data-label="Storyline">
        <span className="clip">
          {storyline} <small>v{version}</small>
        </span>
      </td>
      <td data-label="Waiting on">
        <Chips names={session.waiting_on} />
      </td>
      <td data-label="On node">
        <Chips names={session.nodes} />
      </td>
      <td data-label="Changed" className="muted">
        <RelativeTime at={session.updated_at} />
      </td>
    </tr>
  );
}

function Results({ page, query }: { page: SessionPage; query: SessionQuery }): ReactNode {
  if (page.sessions.length === 0) {
    return Object.values(query).some(Boolean) ? (
      <Empty title="No session matches">
        <p>Subjects, branches and nodes must match exactly.</p>
        <Link href={paths.sessions()}>Clear the filters</Link>
      </Empty>
    ) : (
      <Empty title="No sessions yet">
        <p>Sessions appear here as your agents start them. To try one, open a published storyline and start it.</p>
        <Link href={paths.storylines}>Choose a storyline</Link>
      </Empty>
    );
  }
  return (
    <>
      <table className="card list">
        <thead>
          <tr>
            {['Session', 'Status', 'Subject', 'Storyline', 'Waiting on', 'On node', 'Changed'].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {page.sessions.map((session) => (
            <Row key={session.session_id} session={session} />
          ))}
        </tbody>
      </table>
      <nav className="actions" aria-label="Pages">
        <span className="muted">
          {counted(page.sessions.length, 'session')}, newest first.
          {page.lag_ms > 0 && ` The list is ${duration(page.lag_ms)} behind.`}
        </span>
        <span className="end" />
        {query.cursor && (
          <Link className="button" href={paths.sessions({ ...query, cursor: undefined })}>
            <ChevronsLeft aria-hidden /> Newest
          </Link>
        )}
        {page.next_cursor && (
          <Link
            className="button"
            href={paths.sessions({ ...query, cursor: page.next_cursor })}
            onClick={() => scrollTo(0, 0)}
          >
            Older <ChevronRight aria-hidden />
          </Link>
        )}
      </nav>
    </>
  );
}

export function SessionsPage(): ReactNode {
  const [, navigate] = useLocation();
  const filters = useParameters();
  const { storyline, status, subject, node, waiting_on, idle_since, cursor } = filters;
  const version = useCountParameter('version');
  const query = { storyline, version, status, subject, node, waiting_on, idle_since, cursor } as SessionQuery;
  const page = useQuery({
    queryKey: ['sessions', query],
    queryFn: () => service.listSessions(query),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  return (
    <div className="page">
      <PageHead title="Sessions">
        <form className="row" onSubmit={submitting(({ id = '' }) => navigate(paths.session(id.trim())))}>
          <input name="id" aria-label="Session id" placeholder="Session id" required />
          <button>Open</button>
        </form>
      </PageHead>
      <Filters filters={filters} />
      <Loaded query={page} what="the sessions" instead={<Link href={paths.sessions()}>Clear the filters</Link>}>
        {(data) => <Results page={data} query={query} />}
      </Loaded>
    </div>
  );
}
