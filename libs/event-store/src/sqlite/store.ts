import type { Database } from 'better-sqlite3';
import { openSqlite, purgeWal, SideThread, sqliteFault, StoreUnavailable } from '#database';
import { AppendWatch } from '../append-watch.js';
import { Batcher } from '../batcher.js';
import type { EventStore, LogPage, LogPosition, LogRecord, StoredRecord } from '../port.js';
import { MAX_LIMIT, PAGE_BYTES } from '../sizes.js';
import { eventsFile, SCHEMA } from './schema.js';
import { prepareStatements, type Statements } from './statements.js';
import { type Append, writerFor } from './writer.js';

/** Smaller batches are committed on this thread, which answers them sooner. */
const BUSY_APPENDS = 8;

export async function openSqliteStore(dataDir: string, threads = false): Promise<EventStore> {
  const db = await openSqlite(eventsFile(dataDir), SCHEMA, 'FULL');
  try {
    return new SqliteStore(db, threads);
  } catch (error) {
    db.close();
    throw sqliteFault(error, db.name);
  }
}

/** SQLite has one writer at a time, so a record's rowid is its place in commit order. */
class SqliteStore implements EventStore {
  private readonly sql: Statements;
  private readonly appends: Batcher<Append, boolean>;
  private readonly watch = new AppendWatch(() => this.attempt(() => this.sql.lastPosition.get() ?? 0));

  private readonly thread: SideThread<Append[], boolean[]> | undefined;

  constructor(
    private readonly db: Database,
    threads: boolean,
  ) {
    this.sql = prepareStatements(db);
    const write = writerFor(db, this.sql);
    if (threads)
      this.thread = new SideThread('libs/event-store/src/sqlite/writer-thread.js', db.name, {
        maxYoungGenerationSizeMb: 3,
      });
    this.appends = new Batcher(async (appends) => {
      const thread = appends.length >= BUSY_APPENDS ? this.thread : undefined;
      thread?.noteBusy();
      const appended = await (thread?.isReady ? thread.call(appends) : this.attempt(() => write(appends)));
      if (appended.includes(true)) this.watch.appended();
      return appended;
    });
  }

  append(stream: string, { revision, hash, body }: StoredRecord): Promise<boolean> {
    return this.appends.add([stream, revision, hash, body]);
  }

  read(stream: string, afterRevision: number, limit: number): Promise<StoredRecord[]> {
    return this.attempt(() =>
      this.sql.read
        .all(stream, afterRevision, Math.min(limit, MAX_LIMIT))
        .map(([revision, body, hash]) => ({ revision, body, hash })),
    );
  }

  readAll(after: LogPosition, limit: number): Promise<LogPage> {
    return this.attempt(() => {
      const records: LogRecord[] = [];
      let last: number | string = after;
      let bytes = 0;
      for (const [position, stream, revision, body, hash] of this.sql.readAll.iterate(Number(after))) {
        if (records.length >= limit || bytes >= PAGE_BYTES) return { records, position: String(last), atEnd: false };
        records.push({ stream, revision, body, hash });
        bytes += body.length;
        last = position;
      }
      return { records, position: String(last), atEnd: true };
    });
  }

  waitForAppend(after: LogPosition, signal: AbortSignal): Promise<void> {
    return this.watch.wait(after, signal);
  }

  truncate(stream: string, revision: number): Promise<void> {
    return this.attempt(() => {
      this.sql.truncate.run({ stream, revision });
      return purgeWal(this.db);
    });
  }

  loadCheckpoint(follower: string): Promise<LogPosition> {
    return this.attempt(() => this.sql.loadCheckpoint.get(follower) ?? '');
  }

  async saveCheckpoint(follower: string, position: LogPosition): Promise<void> {
    await this.attempt(() => this.sql.saveCheckpoint.run(follower, position));
  }

  async close(): Promise<void> {
    await this.appends.settled();
    await this.thread?.close();
    this.watch.close();
    this.db.close();
  }

  private async attempt<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw this.db.open ? sqliteFault(error, this.db.name) : new StoreUnavailable('The event store is closed.');
    }
  }
}
