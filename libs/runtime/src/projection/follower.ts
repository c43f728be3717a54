import { LRUCache } from 'lru-cache';
import { type LogPage, type LogRecord, StoreUnavailable } from '#event-store';
import type { Checkpoint, Progress, ReadModel, Role } from '#read-model';
import type { Log, Parts } from '../parts.js';
import { sessionIdOf } from '../records.js';
import { Batch, type Tracked, tracked, untracked } from './batch.js';

/** The larger a page, the fewer times a session is written. Only the live generation has a lag to keep short. */
const PAGE_RECORDS = { live: 1_000, next: 5_000 };
const CACHED_SESSIONS = 5_000;
const CACHED_CHARS = 4_000_000;
const ROWS_PER_QUERY = 64;
const LOADED_CHARS = 16_000_000;

/** Moves one generation of the read model along the log. Its steps must not overlap. */
export class Follower {
  /** Active sessions, as they are at the checkpoint with `stamp` and at no other. */
  private readonly cache = new LRUCache<string, Tracked>({ max: CACHED_SESSIONS, maxSize: CACHED_CHARS });
  private stamp: string | undefined;

  constructor(
    private readonly parts: Pick<Parts, 'store' | 'graphs'> & { log: Pick<Log, 'error'> },
    private readonly readModel: ReadModel,
    private readonly role: Role,
  ) {}

  /**
   * Projects one page, and gives the checkpoint if that took it to the end of the log. A crash, or another projector
   * that is quicker, leaves nothing of the page behind.
   */
  async step(): Promise<Checkpoint | undefined> {
    try {
      return await this.project(PAGE_RECORDS[this.role], true);
    } catch (error) {
      if (error instanceof StoreUnavailable) throw error;
      // Only in a log that was tampered with can a stream's first record belong to a session that has a row.
      return this.project(PAGE_RECORDS[this.role], false);
    }
  }

  private async project(limit: number, firstIsNew: boolean): Promise<Checkpoint | undefined> {
    const from = await this.readModel.checkpoint(this.role);
    if (from.stamp !== this.stamp && this.cache.size > 0) this.cache.clear();
    const page = await this.parts.store.readAll(from.progress.position, limit);
    if (page.position === from.progress.position) return page.atEnd ? from : undefined;

    const sessions = await this.sessionsOf(page.records, firstIsNew);
    if (!sessions) return this.project(Math.ceil(page.records.length / 4), firstIsNew);
    this.stamp = undefined;
    const batch = new Batch(from.progress.serial);
    for (const [index, record] of page.records.entries()) {
      const entry = sessions[index];
      if (entry) batch.add(entry, record);
    }
    const changes = await batch.changes(this.parts.graphs);
    const to = await this.readModel.commit(from, progressAfter(from.progress, page, batch), changes);
    if (to) this.settle(batch, to);
    return page.atEnd ? to : undefined;
  }

  /** The session of each record, or nothing if together they are too large to hold. */
  private async sessionsOf(records: LogRecord[], firstIsNew: boolean): Promise<(Tracked | undefined)[] | undefined> {
    const byStream = new Map<string, Tracked>();
    const missing = new Map<string, Tracked>();
    const sessions = records.map(({ stream, revision }) => {
      let entry = byStream.get(stream);
      const id = entry ? undefined : sessionIdOf(stream);
      if (id === undefined) return entry;
      entry = revision === 1 && firstIsNew ? untracked(id) : this.cache.get(id);
      if (!entry) missing.set(id, (entry = untracked(id)));
      byStream.set(stream, entry);
      return entry;
    });
    const ids = [...missing.keys()];
    for (let at = 0, chars = 0; at < ids.length; at += ROWS_PER_QUERY) {
      if (chars > LOADED_CHARS) return undefined;
      for (const row of await this.readModel.rows(this.role, ids.slice(at, at + ROWS_PER_QUERY))) {
        chars += Object.assign(missing.get(row.sessionId)!, tracked(row)).size;
      }
    }
    return sessions;
  }

  /** Faults are told only now: before the commit, they may have come of rows that another projector had moved on. */
  private settle({ touched, faults }: Batch, { stamp }: Checkpoint): void {
    for (const entry of touched) {
      const { id, status } = entry.session;
      // The cache takes no new size for a value that it already has.
      this.cache.delete(id);
      if (status === 'active' && !faults.has(id)) this.cache.set(id, entry, { size: entry.size });
    }
    this.stamp = stamp;
    for (const [id, fault] of faults) {
      this.parts.log.error({ session_id: id, ...fault }, 'A record could not be projected. Verify its session');
    }
  }
}

function progressAfter(before: Progress, { records, position }: LogPage, batch: Batch): Progress {
  const last = records.at(-1) ?? before.last;
  return {
    position,
    last: last && { stream: last.stream, revision: last.revision, hash: last.hash },
    serial: batch.serial,
    records: before.records + records.length,
    events: before.events + batch.events,
  };
}
