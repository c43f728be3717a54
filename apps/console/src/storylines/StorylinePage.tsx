import { useMutation } from '@tanstack/react-query';
import { PencilLine, Play, Upload } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { StorylineDetail } from '#api';
import { validate, type Finding, type Graph } from '#engine';
import { CommandDialog } from '../commands/CommandDialog.js';
import { startPrompt } from '../commands/prompts.js';
import { GraphView } from '../graph/GraphView.js';
import { paths, useCountParameter } from '../paths.js';
import { service } from '../service.js';
import { counted } from '../ui/format.js';
import { Loaded, Problem } from '../ui/Notice.js';
import { PageHead } from '../ui/PageHead.js';
import { Paged } from '../ui/Paged.js';
import { Badge } from '../ui/State.js';
import { Time } from '../ui/Time.js';
import { findingsOverlay } from './findings-overlay.js';
import { Findings } from './Findings.js';
import { storylinesChanged, useStoryline } from './queries.js';

function VersionBadge({ storyline, version }: { storyline: StorylineDetail; version: number }): ReactNode {
  if (version === storyline.published_version) return <Badge state="completed">published</Badge>;
  const { status, valid } = storyline.versions.find((other) => other.version === version) ?? {};
  if (status === 'published') return <Badge state="visited">published earlier</Badge>;
  return valid ? <Badge state="draft" /> : <Badge state="error">draft with errors</Badge>;
}

function Versions({ storyline }: { storyline: StorylineDetail }): ReactNode {
  return (
    <section className="panel" aria-label="Versions">
      <header>
        <h2>Versions</h2>
      </header>
      <Paged
        className="scrolls choices"
        items={storyline.versions.toSorted((a, b) => b.version - a.version)}
        render={({ version, created_at }) => (
          <li key={version}>
            <Link href={paths.storyline(storyline.key, version)} aria-current={version === storyline.version}>
              <b>v{version}</b>
              <VersionBadge storyline={storyline} version={version} />
              <small className="end">
                <Time at={created_at} />
              </small>
            </Link>
          </li>
        )}
      />
    </section>
  );
}

function branchExpressions({ nodes }: Graph): string[] {
  const branches = nodes.flatMap(({ parallel }) => parallel?.branches ?? []);
  return [...new Set(branches.flatMap(({ for_each, when }) => [for_each ?? [], when ?? []].flat()))].slice(0, 10);
}

function Version({ storyline }: { storyline: StorylineDetail }): ReactNode {
  const { key, version, graph, published_version } = storyline;
  const [, navigate] = useLocation();
  const report = useMemo(() => validate(graph), [graph]);
  const [chosen = report.errors[0], choose] = useState<Finding>();
  const overlay = useMemo(() => findingsOverlay(report, chosen), [report, chosen]);
  const [isStarting, setStarting] = useState(false);
  const publish = useMutation({ mutationFn: () => service.publish(key, { version }), onSuccess: storylinesChanged });
  const isValid = storyline.versions.some((other) => other.version === version && other.valid);

  return (
    <div className="workspace">
      <PageHead
        title={storyline.name}
        badge={<VersionBadge storyline={storyline} version={version} />}
        facts={
          <>
            <code>{key}</code>
            <span>version {version}</span>
            <span>agent {storyline.agent_name}</span>
            <span>{counted(graph.nodes.length, 'node')}</span>
            <Link href={paths.sessions({ storyline: key })}>Sessions</Link>
            <Link href={paths.overview(key)}>Overview</Link>
          </>
        }
      >
        <Link className="button" href={paths.editor(key, version)}>
          <PencilLine aria-hidden /> Edit
        </Link>
        {version === published_version ? (
          <button className="primary" onClick={() => setStarting(true)}>
            <Play aria-hidden /> Start a session
          </button>
        ) : (
          <button
            className="primary"
            disabled={!isValid}
            title={isValid ? 'New sessions will get this version' : 'Repair its errors first'}
            onClick={() => publish.mutate()}
          >
            <Upload aria-hidden /> {version < (published_version ?? 0) ? `Roll back to v${version}` : 'Publish'}
          </button>
        )}
      </PageHead>
      <Problem error={publish.error} />
      <div className="split">
        <GraphView graph={graph} overlay={overlay} reveal={chosen?.node_key} />
        <div className="side narrow">
          <Findings report={report} chosen={chosen} onChoose={choose} />
          <Versions storyline={storyline} />
        </div>
      </div>
      {isStarting && (
        <CommandDialog
          prompt={startPrompt(key, version, branchExpressions(graph))}
          onClose={() => setStarting(false)}
          onAccepted={({ session_id }) => navigate(paths.session(session_id))}
        />
      )}
    </div>
  );
}

export function StorylinePage({ storyline }: { storyline: string }): ReactNode {
  const query = useStoryline(storyline, useCountParameter('version'));
  return (
    <Loaded query={query} what="this storyline" instead={<Link href={paths.storylines}>See all storylines</Link>}>
      {(detail) => <Version key={detail.version} storyline={detail} />}
    </Loaded>
  );
}
