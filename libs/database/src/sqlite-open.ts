import { accessSync, constants, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite, { type Database } from 'better-sqlite3';
import { newerFormat } from './faults.js';
import type { Schema } from './schema.js';
import { faultCode, sqliteFault } from './sqlite-fault.js';

export const LOCK_TIMEOUT_MS = 5_000;
const RETRY_MS = 10;
const CACHE_KIB = 12_000;
/** Rare checkpoints copy a page that many commits change less often, but each keeps a durable commit's callers longer. */
const CHECKPOINT_PAGES = { FULL: 800, NORMAL: 2_500 };
const KEPT_WAL_BYTES = 16 * 1024 * 1024;

/** FULL makes each commit durable. NORMAL may lose the last commits in a power cut, and stays consistent. */
type Synchronous = 'FULL' | 'NORMAL';

/** Opens a database that several processes share, and creates it, for its owner's eyes only, if it is missing. */
export async function openSqlite(file: string, schema: Schema, synchronous: Synchronous): Promise<Database> {
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  for (;;) {
    let db: Database | undefined;
    try {
      createPrivateFile(file);
      db = new Sqlite(file, { timeout: LOCK_TIMEOUT_MS });
      prepare(db, schema, synchronous);
      return db;
    } catch (error) {
      db?.close();
      // SQLite does not wait for a lock while two processes both switch a new file to WAL.
      if (!faultCode(error).startsWith('SQLITE_BUSY') || performance.now() > deadline) throw sqliteFault(error, file);
      await sleep(RETRY_MS);
    }
  }
}

/** SQLite gives the WAL the mode of this file. An existing file is not opened: closing it would drop our locks. */
function createPrivateFile(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (faultCode(error) !== 'EEXIST') throw error;
    // SQLite would fall back to reading only, and fail at the first command.
    accessSync(file, constants.W_OK);
  }
}

function prepare(db: Database, schema: Schema, synchronous: Synchronous): void {
  const isEmpty = (): boolean => {
    const found = db.pragma('user_version', { simple: true }) as number;
    if (found > schema.version) throw newerFormat(db.name, found, schema.version);
    return found === 0;
  };
  const wasEmpty = isEmpty();
  db.exec(`
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = ${synchronous};
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA cache_size = -${CACHE_KIB};
    PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES[synchronous]};
    PRAGMA journal_size_limit = ${KEPT_WAL_BYTES};`);
  if (!wasEmpty) return;
  db.transaction(() => {
    if (isEmpty()) db.exec(`${schema.sql}; PRAGMA user_version = ${schema.version}`);
  }).immediate();
}
