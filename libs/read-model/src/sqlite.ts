import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database, Statement as Prepared } from 'better-sqlite3';
import { purgeWal, sqliteFault, StoreUnavailable } from '#database';
import type { Dialect, Driver, Statement, Value, Write } from './driver.js';
import { schemaFor } from './schema.js';
import { discard, isDamage, isReplaced, openDisposable, type OpenFile } from './sqlite-file.js';
import { vacuum } from './sqlite-vacuum.js';

/** Long enough for another process to vacuum a large read model. */
const LOCK_PATIENCE_MS = 120_000;
const LONGEST_RETRY_MS = 50;

const SQLITE: Dialect = {
  rowKey: 'INTEGER',
  bytewiseText: 'text',
  keyOnly: 'WITHOUT ROWID',
  rows: (...columns) => `VALUES (${columns.map(() => '?').join()})`,
  amongStrings: 'IN (SELECT value FROM json_each(?))',
};

export async function openSqliteDriver(dataDir: string): Promise<Driver> {
  const open = (): Promise<OpenFile> => openDisposable(join(dataDir, 'read-model.db'), schemaFor(SQLITE));
  return new SqliteDriver(await open(), open);
}

class SqliteDriver implements Driver {
  readonly dialect = SQLITE;
  private readonly prepared = new Map<string, Prepared<[Value[]]>>();
  private replacing: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    private file: OpenFile,
    private readonly reopen: () => Promise<OpenFile>,
  ) {
    neverBlock(file.db);
  }

  query<Row extends object>(...[sql, values]: Statement): Promise<Row[]> {
    return this.attempt(() => this.prepare(sql).all(values) as Row[]);
  }

  transact(guards: Statement[], writes: Write[]): Promise<boolean> {
    return this.attempt((db) => {
      this.prepare('BEGIN IMMEDIATE').run([]);
      try {
        if (guards.some(([sql, values]) => this.prepare(sql).all(values).length === 0)) return false;
        for (const [sql, rows] of writes) {
          const statement = this.prepare(sql);
          for (const row of rows) statement.run(row);
        }
        this.prepare('COMMIT').run([]);
        return true;
      } finally {
        if (db.inTransaction) db.exec('ROLLBACK');
      }
    });
  }

  scrub(): Promise<void> {
    return this.attempt(async (db) => {
      await vacuum(db.name);
      await purgeWal(db).finally(() => neverBlock(db));
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([this.replacing]);
    this.file.db.close();
  }

  private prepare(sql: string): Prepared<[Value[]]> {
    let statement = this.prepared.get(sql);
    if (!statement) this.prepared.set(sql, (statement = this.file.db.prepare<[Value[]]>(sql)));
    return statement;
  }

  /** Waits for a lock without stopping the thread, and goes on with an empty file if this one proves damaged. */
  private async attempt<Result>(work: (db: Database) => Result | Promise<Result>): Promise<Result> {
    const deadline = performance.now() + LOCK_PATIENCE_MS;
    for (let tries = 1; ; tries++) {
      if (this.isClosed) throw new StoreUnavailable('The read model is closed.');
      const { file } = this;
      if (file.db.open && isReplaced(file)) file.db.close();
      if (!file.db.open) {
        await (this.replacing ??= this.replace().finally(() => (this.replacing = undefined)));
        continue;
      }
      try {
        return await work(file.db);
      } catch (error) {
        const isLocked = String((error as { code?: unknown }).code).startsWith('SQLITE_BUSY');
        if (performance.now() > deadline || !(isLocked || isDamage(error))) throw sqliteFault(error, file.db.name);
        if (!isLocked) discard(file);
        await sleep(Math.min(tries, LONGEST_RETRY_MS));
      }
    }
  }

  private async replace(): Promise<void> {
    this.file = await this.reopen();
    this.prepared.clear();
    neverBlock(this.file.db);
  }
}

/** This thread also answers commands. */
function neverBlock(db: Database): void {
  if (db.open) db.pragma('busy_timeout = 0');
}
