import { useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { StorylineSummary } from '#api';
import { paths } from '../paths.js';
import { storylinesQuery } from '../service.js';
import { Empty, Loaded } from '../ui/Notice.js';
import { PageHead } from '../ui/PageHead.js';
import { Badge } from '../ui/State.js';

export function NoStorylines(): ReactNode {
  return (
    <Empty title="No storylines yet">
      <p>
        A storyline is the graph that sessions follow. Write one here, or restart with{' '}
        <code>storylines serve --examples</code>.
      </p>
      <Link className="button primary" href={paths.newStoryline}>
        Write a storyline
      </Link>
    </Empty>
  );
}

function Row({ storyline }: { storyline: StorylineSummary }): ReactNode {
  const { key, name, agent_name, latest_version, published_version } = storyline;
  return (
    <tr>
      <th scope="row">
        <Link href={paths.storyline(key)}>{name}</Link>
      </th>
      <td data-label="Key">
        <code>{key}</code>
      </td>
      <td data-label="Agent">{agent_name}</td>
      <td data-label="Published">
        {published_version ? (
          <Badge state="completed">v{published_version}</Badge>
        ) : (
          <Badge state="draft">not yet</Badge>
        )}
      </td>
      <td data-label="Latest">v{latest_version}</td>
      <td>
        <Link href={paths.sessions({ storyline: key })}>Sessions</Link>
      </td>
    </tr>
  );
}

export function StorylinesPage(): ReactNode {
  const query = useQuery(storylinesQuery);
  return (
    <div className="page">
      <PageHead title="Storylines">
        <Link className="button primary" href={paths.newStoryline}>
          <Plus aria-hidden /> New storyline
        </Link>
      </PageHead>
      <Loaded query={query} what="the storylines">
        {(storylines) =>
          storylines.length === 0 ? (
            <NoStorylines />
          ) : (
            <table className="card list">
              <thead>
                <tr>
                  {['Name', 'Key', 'Agent', 'Published', 'Latest'].map((name) => (
                    <th key={name}>{name}</th>
                  ))}
                  <td />
                </tr>
              </thead>
              <tbody>
                {storylines.map((storyline) => (
                  <Row key={storyline.key} storyline={storyline} />
                ))}
              </tbody>
            </table>
          )
        }
      </Loaded>
    </div>
  );
}
