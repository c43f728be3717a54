import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { StoreUnavailable } from './faults.js';
import { LOCK_TIMEOUT_MS } from './sqlite-open.js';

const PURGE_TIMEOUT_MS = 30_000;
const ATTEMPT_MS = 50;

/**
 * Empties the WAL, where earlier copies of changed pages live on. Other processes may keep the database open.
 * A table whose rows are deleted, resized or inserted out of order needs a VACUUM first: moving rows between pages
 * leaves copies of them that secure_delete never clears.
 */
export async function purgeWal(db: Database): Promise<void> {
  const deadline = performance.now() + PURGE_TIMEOUT_MS;
  while (!tryPurge(db)) {
    if (performance.now() > deadline) {
      throw new StoreUnavailable(
        `${db.name} is held by a long read, such as a backup, so removed content is still in its WAL. Try again.`,
      );
    }
    await sleep(ATTEMPT_MS);
  }
}

/** An attempt stops this thread and every writer, so it is kept short. */
function tryPurge(db: Database): boolean {
  db.pragma(`busy_timeout = ${ATTEMPT_MS}`);
  try {
    return db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
  } finally {
    db.pragma(`busy_timeout = ${LOCK_TIMEOUT_MS}`);
  }
}
