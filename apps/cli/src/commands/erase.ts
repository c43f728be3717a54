import { createInterface } from 'node:readline/promises';
import { OperatorError, printable } from '#service/failure';
import { type StoreOptions, withStorylines } from '../connect.js';
import { printLines } from '../print.js';

async function confirm(what: string): Promise<void> {
  if (!process.stdin.isTTY) throw new OperatorError(`Erasing ${what} cannot be undone. Add --yes to go ahead.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`Erase ${printable(what)} for good? Type "yes": `).catch(() => '');
  terminal.close();
  if (answer.trim().toLowerCase() !== 'yes') throw new OperatorError('Nothing was erased.');
}

/** `storylines erase SESSION_ID | --subject SUBJECT`. */
export async function run(
  session_id: string | undefined,
  options: StoreOptions & { subject?: string; yes?: boolean },
): Promise<number> {
  const { subject, yes } = options;
  if ((session_id === undefined) === (subject === undefined))
    throw new OperatorError('Give a session id or --subject.');
  if (!yes) await confirm(subject === undefined ? `session ${session_id}` : `every session about ${subject}`);
  const { erased } = await withStorylines(options, {}, (it) => it.erase({ session_id, subject }));
  if (erased.length === 0) throw new OperatorError('No session has that subject, so nothing was erased.');
  printLines(erased.map((id) => `Erased ${id}.`));
  return 0;
}
