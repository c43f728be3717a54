import type { EventStore, LogPage, LogPosition, LogRecord, StoredRecord } from '#event-store';

/**
 * An event store with no I/O and no timers, so that a seeded simulation repeats exactly. Closing it loses nothing:
 * hand the same one to several runtimes to stand for several processes, or for a restart.
 */
export class MemoryEventStore implements EventStore {
  /** A truncated record leaves a hole, so positions never move. */
  private readonly log: (LogRecord | undefined)[] = [];
  /** For each stream, the index in `log` of each revision. */
  private readonly streams = new Map<string, number[]>();
  private readonly checkpoints = new Map<string, LogPosition>();
  private readonly sleepers = new Set<() => void>();

  async append(stream: string, { revision, body, hash }: StoredRecord): Promise<boolean> {
    const indexes = this.streams.get(stream) ?? [];
    if (indexes.length !== revision - 1) return false;
    indexes.push(this.log.push({ stream, revision, body, hash }) - 1);
    this.streams.set(stream, indexes);
    this.wakeAll();
    return true;
  }

  async read(stream: string, afterRevision: number, limit: number): Promise<StoredRecord[]> {
    const indexes = this.streams.get(stream) ?? [];
    const records: StoredRecord[] = [];
    for (let at = afterRevision; at < indexes.length && records.length < limit; at++) {
      const record = this.log[indexes[at]!];
      if (record) records.push({ revision: record.revision, body: record.body, hash: record.hash });
    }
    return records;
  }

  async readAll(after: LogPosition, limit: number): Promise<LogPage> {
    const records: LogRecord[] = [];
    let at = Number(after);
    while (at < this.log.length && records.length < limit) {
      const record = this.log[at++];
      if (record) records.push({ ...record });
    }
    return { records, position: at === 0 ? '' : String(at), atEnd: at >= this.log.length };
  }

  async waitForAppend(after: LogPosition, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.log.length > Number(after)) return;
    await new Promise<void>((resolve) => {
      const wake = () => {
        this.sleepers.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.sleepers.add(wake);
      signal.addEventListener('abort', wake);
    });
  }

  async truncate(stream: string, revision: number): Promise<void> {
    const removable = this.streams.get(stream)?.slice(0, -1) ?? [];
    for (const index of removable.slice(0, Math.max(0, revision - 1))) this.log[index] = undefined;
  }

  async loadCheckpoint(follower: string): Promise<LogPosition> {
    return this.checkpoints.get(follower) ?? '';
  }

  async saveCheckpoint(follower: string, position: LogPosition): Promise<void> {
    this.checkpoints.set(follower, position);
  }

  async close(): Promise<void> {
    this.wakeAll();
  }

  private wakeAll(): void {
    for (const wake of this.sleepers) wake();
  }
}
