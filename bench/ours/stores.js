// Data folders that hold many sessions. Each size is filled once and kept; trials work on a copy.
import { execFileSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../harness/processes.js';
import { CACHE } from '../harness/report.js';

const cachedFolder = (sessions) => join(CACHE, `store-${sessions}`);

export async function ensureStore(sessions, { refill }) {
  const folder = cachedFolder(sessions);
  if (existsSync(folder) && !refill) return;
  const unfinished = `${folder}.filling`;
  for (const old of [folder, unfinished]) rmSync(old, { recursive: true, force: true });
  const { fill } = await import('./fill.js');
  await fill(unfinished, sessions);
  renameSync(unfinished, folder);
}

export function copyOfStore(sessions) {
  const folder = scratchFolder();
  execFileSync('cp', ['-rT', '--reflink=auto', cachedFolder(sessions), folder]);
  // Otherwise the copy's pages would be written out during the measurement.
  execFileSync('sync', ['--file-system', folder]);
  return folder;
}
