import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Storylines, Verification } from '#api';
import { OperatorError } from '#service/failure';
import { type StoreOptions, withStorylines } from '../connect.js';
import { printJson, printJsonLine, printLines } from '../print.js';
import { Progress } from '../progress.js';

type Options = StoreOptions & { all?: boolean; expect?: string; json?: boolean };

function verdictLines({ session_id, ok, seq, hash, erased, problems }: Verification): string[] {
  if (ok) return [`${session_id} is intact${erased ? ', and erased' : ''}. Receipt: ${seq}:${hash}`];
  return [
    `${session_id} FAILS verification:`,
    ...problems.map(({ code, seq, message }) => `  ${seq === null ? '' : `seq ${seq}: `}${message} (${code})`),
  ];
}

async function countSessions(storylines: Storylines): Promise<number> {
  let total = 0;
  for (const { key } of (await storylines.listStorylines()).storylines) {
    for (const count of Object.values((await storylines.statistics(key)).sessions)) total += count;
  }
  return total;
}

async function verifyAll(storylines: Storylines, json: boolean | undefined): Promise<number> {
  const progress = new Progress(await countSessions(storylines));
  let [done, failed] = [0, 0];
  try {
    for await (const verification of storylines.verifyAll()) {
      if (json || !verification.ok) progress.clear();
      if (json) printJsonLine(verification);
      else if (!verification.ok) printLines(verdictLines(verification));
      if (!verification.ok) failed++;
      progress.show(++done);
    }
  } finally {
    progress.clear();
  }
  if (!json) printLines(`Sessions verified: ${done}. Failed: ${failed}.`);
  return failed === 0 ? 0 : 1;
}

async function verifyFile(file: string, expect: string | undefined): Promise<Verification> {
  const { verifyBundle } = await import('#runtime');
  try {
    const handle = await open(file);
    return await verifyBundle(handle.readLines(), expect).finally(() => handle.close());
  } catch (error) {
    if ('syscall' in (error as Error)) throw new OperatorError(`${file} cannot be read: ${(error as Error).message}`);
    throw error;
  }
}

/** `storylines verify SESSION_ID | FILE | --all`. */
export async function run(target: string | undefined, options: Options): Promise<number> {
  const { all = false, expect, data, url, json } = options;
  if (all === (target !== undefined)) throw new OperatorError('Give a session id, an exported file, or --all.');
  if (target === undefined) return withStorylines(options, { lists: true }, (it) => verifyAll(it, json));

  const isFile = /[/\\]|\.jsonl$/.test(target) || (data === undefined && url === undefined && existsSync(target));
  const verification = isFile
    ? await verifyFile(target, expect)
    : await withStorylines(options, {}, (it) => it.verify(target, { expect }));
  if (json) printJson(verification);
  else printLines(verdictLines(verification));
  return verification.ok ? 0 : 1;
}
