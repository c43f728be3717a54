import type { ReactNode } from 'react';
import type { Verification } from '#api';
import { service } from '../service.js';
import { counted } from '../ui/format.js';
import { StateIcon } from '../ui/State.js';

/** A link cannot carry the key, so the file is fetched first and then handed to the browser. */
export async function download(id: string, format: 'jsonl' | 'csv'): Promise<void> {
  const pieces: string[] = [];
  for await (const piece of service.export(id, { format })) pieces.push(piece);
  const href = URL.createObjectURL(new Blob(pieces, { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: `${id}.${format}` }).click();
  URL.revokeObjectURL(href);
}

export function Verified({ verification, children }: { verification: Verification; children: ReactNode }): ReactNode {
  const { ok, seq, hash, problems } = verification;
  return (
    <div className="notice" data-state={ok ? 'completed' : 'error'} role="status">
      <StateIcon state={ok ? 'completed' : 'error'} />
      {ok ? (
        <p>
          <b>The history is intact</b> up to event {seq}. Keep this receipt to check it later:{' '}
          <code className="receipt">{`${seq}:${hash}`}</code>
        </p>
      ) : (
        <div>
          <b>The history has {counted(problems.length, 'problem')}.</b> Compare it with a backup or an earlier export.
          {problems.slice(0, 5).map(({ code, message }, index) => (
            <p key={index}>
              {message} <code>{code}</code>
            </p>
          ))}
        </div>
      )}
      {children}
    </div>
  );
}
