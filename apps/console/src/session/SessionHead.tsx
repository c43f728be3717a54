import { useMutation } from '@tanstack/react-query';
import { Ban, Braces, Download, ShieldCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { View } from '#engine';
import type { Prompt } from '../commands/CommandDialog.js';
import { cancelPrompt, setDataPrompt } from '../commands/prompts.js';
import { paths } from '../paths.js';
import { service } from '../service.js';
import { Problem } from '../ui/Notice.js';
import { PageHead } from '../ui/PageHead.js';
import { Badge } from '../ui/State.js';
import { download, Verified } from './Audit.js';

export function SessionHead(props: { view: View; isPast: boolean; onPrompt: (prompt: Prompt) => void }): ReactNode {
  const { session_id: id, storyline, version, status, subject } = props.view;
  const verify = useMutation({ mutationFn: () => service.verify(id) });
  const exporting = useMutation({ mutationFn: (format: 'jsonl' | 'csv') => download(id, format) });
  return (
    <>
      <PageHead
        title={subject ?? id}
        badge={<Badge state={status} />}
        facts={
          <>
            <Link href={paths.storyline(storyline, version)}>
              {storyline} v{version}
            </Link>
            {subject && <code>{id}</code>}
          </>
        }
      >
        <button onClick={() => verify.mutate()}>
          <ShieldCheck aria-hidden /> Verify
        </button>
        <button title="A bundle that can be verified on its own" onClick={() => exporting.mutate('jsonl')}>
          <Download aria-hidden /> Export
        </button>
        <button title="The events, for a spreadsheet" onClick={() => exporting.mutate('csv')}>
          <Download aria-hidden /> CSV
        </button>
        {status === 'active' && (
          <>
            <button disabled={props.isPast} onClick={() => props.onPrompt(setDataPrompt(id))}>
              <Braces aria-hidden /> Set data
            </button>
            <button className="danger" disabled={props.isPast} onClick={() => props.onPrompt(cancelPrompt(id))}>
              <Ban aria-hidden /> Cancel session
            </button>
          </>
        )}
      </PageHead>
      <Problem error={verify.error ?? exporting.error} />
      {verify.data && (
        <Verified verification={verify.data}>
          <button className="quiet icon end" aria-label="Dismiss" onClick={verify.reset}>
            <X />
          </button>
        </Verified>
      )}
    </>
  );
}
