import { existsSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { openSqlite, sqliteFault } from '#database';
import { eventsFile, SCHEMA } from './schema.js';

/**
 * Copies the embedded store as of one moment, while it is in use. `targetDir` is then a data folder of its own.
 * The copy gets its name last, so a crash never leaves half a backup that looks whole.
 */
export async function backupEventStore(dataDir: string, targetDir: string): Promise<void> {
  const source = eventsFile(dataDir);
  const target = eventsFile(targetDir);
  if (!existsSync(source)) throw new Error(`There is no event store at ${source}. Name the data folder to back up.`);
  const db = await openSqlite(source, SCHEMA, 'FULL');
  try {
    await mkdir(targetDir, { recursive: true, mode: 0o700 });
    // A read model or a WAL left there would belong to another history.
    if ((await readdir(targetDir)).length > 0) {
      throw new Error(`${targetDir} is not empty, and a backup never overwrites. Name a new or empty folder.`);
    }
    const partial = `${target}.partial`;
    await writeFile(partial, '', { flag: 'wx', mode: 0o600 });
    try {
      // An open read pins one snapshot. Without it the copy starts over whenever another process commits.
      db.exec('BEGIN; SELECT 1 FROM streams LIMIT 1');
      await db.backup(partial);
      await rename(partial, target);
    } finally {
      await rm(partial, { force: true });
    }
    await syncFolder(targetDir);
  } catch (error) {
    throw sqliteFault(error, target);
  } finally {
    db.close();
  }
}

async function syncFolder(folder: string): Promise<void> {
  // Windows cannot flush a folder.
  if (process.platform === 'win32') return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
