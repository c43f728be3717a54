import { useMutation, useQuery } from '@tanstack/react-query';
import { FolderOpen, Save, Undo2 } from 'lucide-react';
import { useMemo, useRef, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { stringify } from 'yaml';
import { readStorylineText, type LocatedFinding, type StorylineText } from '#storyline-file';
import { GraphView } from '../graph/GraphView.js';
import { PLAIN } from '../graph/overlay.js';
import { paths, useCountParameter } from '../paths.js';
import { service, storylinesQuery } from '../service.js';
import { Empty, Loaded, Problem } from '../ui/Notice.js';
import { PageHead } from '../ui/PageHead.js';
import { Badge } from '../ui/State.js';
import { useDebounced } from '../ui/useDebounced.js';
import { findingsOverlay } from './findings-overlay.js';
import { Findings } from './Findings.js';
import { storylinesChanged, useStoryline } from './queries.js';
import { SourceEditor, type SourceHandle } from './SourceEditor.js';
import starter from './starter.yaml?raw';
import { useDraft } from './useDraft.js';

const TYPING_PAUSE_MS = 200;

function SavingHint({ read: { storyline, graph } }: { read: StorylineText }): ReactNode {
  const existing = useQuery(storylinesQuery).data?.find(({ key }) => key === storyline?.key);
  if (!graph) return <span>Repair the text to save it.</span>;
  if (!storyline) return <span>To save a graph, put it under “graph”, beside “agent_name”, “key” and “name”.</span>;
  return (
    <span>
      Changes are saved as version {(existing?.latest_version ?? 0) + 1} of <code>{storyline.key}</code>, a draft until
      you publish it.
    </span>
  );
}

function Editor({ title, name, original }: { title: string; name: string; original: string }): ReactNode {
  const [, navigate] = useLocation();
  const { text, setText, discard } = useDraft(name, original);
  const settled = useDebounced(text, TYPING_PAUSE_MS);
  const read = useMemo(() => readStorylineText(settled), [settled]);
  const { report } = read;

  const [graph, setGraph] = useState(read.graph);
  if (read.graph && read.graph !== graph) setGraph(read.graph);

  const [picked, pick] = useState<LocatedFinding>();
  const chosen = [...report.errors, ...report.warnings].find((finding) => finding === picked) ?? report.errors[0];
  const overlay = useMemo(() => (read.graph ? findingsOverlay(report, chosen) : PLAIN), [read, report, chosen]);
  const source = useRef<SourceHandle>(null);

  const save = useMutation({
    mutationFn: () => {
      // The findings may be a keystroke behind.
      const { storyline } = readStorylineText(text);
      if (!storyline) throw new Error('The text is not a whole storyline yet. See the findings.');
      return service.createStoryline(storyline);
    },
    onSuccess: ({ key, version }) => {
      discard();
      void storylinesChanged();
      navigate(paths.storyline(key, version));
    },
  });
  const open = useMutation({ mutationFn: async (file: File) => setText(await file.text()) });

  return (
    <div className="workspace">
      <PageHead title={title} facts={<SavingHint read={read} />}>
        {text !== original && (
          <button className="quiet" onClick={() => confirm('Discard your changes?') && discard()}>
            <Undo2 aria-hidden /> Discard
          </button>
        )}
        <label className="button">
          <FolderOpen aria-hidden /> Open a file
          <input
            className="unseen"
            type="file"
            accept=".json,.yaml,.yml"
            onClick={({ currentTarget }) => (currentTarget.value = '')}
            onChange={({ target }) => target.files?.[0] && open.mutate(target.files[0])}
          />
        </label>
        <button className="primary" disabled={!read.storyline || save.isPending} onClick={() => save.mutate()}>
          <Save aria-hidden /> Save draft
        </button>
      </PageHead>
      <Problem error={save.error ?? open.error} />
      <div className="split">
        <div className="side wide">
          <SourceEditor ref={source} text={text} report={report} onChange={setText} />
          <Findings<LocatedFinding>
            report={report}
            chosen={chosen}
            onChoose={(finding) => {
              pick(finding);
              source.current?.goTo(finding);
            }}
          />
        </div>
        <div className="stage">
          {graph?.nodes.length ? (
            <GraphView graph={graph} overlay={overlay} reveal={chosen?.node_key} />
          ) : (
            <Empty title="Nothing to draw yet">
              <p>The graph appears here as soon as the text has a node and can be read.</p>
            </Empty>
          )}
          {graph && !read.graph && (
            <p className="stage-note">
              <Badge state="warning">The last text that could be read</Badge>
            </p>
          )}
        </div>
      </div>
    </div>
  );
}

export function NewPage(): ReactNode {
  return <Editor title="New storyline" name="new" original={starter} />;
}

export function EditPage({ storyline }: { storyline: string }): ReactNode {
  const query = useStoryline(storyline, useCountParameter('version'));
  return (
    <Loaded query={query} what="this storyline" instead={<Link href={paths.storylines}>See all storylines</Link>}>
      {({ agent_name, key, name, graph, version }) => (
        <Editor
          key={version}
          title={`Edit ${name}`}
          name={`${key}@${version}`}
          original={stringify({ agent_name, key, name, graph }, { aliasDuplicateObjects: false, lineWidth: 0 })}
        />
      )}
    </Loaded>
  );
}
