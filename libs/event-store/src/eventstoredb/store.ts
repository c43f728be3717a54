import { ANY, NO_STREAM } from '@eventstore/db-client';
import { newerFormat, StoreUnavailable } from '#database';
import type { EventStore, LogPage, LogPosition, StoredRecord } from '../port.js';
import { parseAddress } from './address.js';
import { Connection } from './connection.js';
import { readLog, serverPosition } from './log.js';
import { raiseMetadata } from './metadata.js';
import { Seals } from './seals.js';
import { Gatherer, sealOf, spread } from './spread.js';
import { Truncations } from './truncations.js';

const LAYOUT_VERSION = 1;

export async function openEventStoreDb(url: string): Promise<EventStore> {
  const address = parseAddress(url);
  const connection = new Connection(address);
  try {
    await checkLayout(connection, `${address.namespace}:format`);
    return new EventStoreDbStore(connection, address.namespace);
  } catch (error) {
    await connection.close();
    throw error;
  }
}

async function checkLayout(connection: Connection, stream: string): Promise<void> {
  const found = (await connection.last(stream))?.data as { version: number } | undefined;
  if (!found) await connection.append(stream, [{ type: 'FormatChosen', data: { version: LAYOUT_VERSION } }], NO_STREAM);
  else if (found.version > LAYOUT_VERSION) {
    throw newerFormat('The event store in EventStoreDB', found.version, LAYOUT_VERSION);
  }
}

/** Records are in the streams `<namespace>.*`, which make up the log. The store's own notes are in `<namespace>:*`. */
class EventStoreDbStore implements EventStore {
  private readonly prefix: string;
  private readonly seals: Seals;
  private readonly truncations: Truncations;
  private readonly cappedCheckpoints = new Set<string>();
  private readonly running = new Set<Promise<unknown>>();
  private readonly sleepers = new Set<() => void>();
  private closed = false;

  constructor(
    private readonly connection: Connection,
    private readonly namespace: string,
  ) {
    this.prefix = `${namespace}.`;
    this.seals = new Seals(connection);
    this.truncations = new Truncations(connection, `${namespace}:truncations`);
  }

  append(stream: string, record: StoredRecord): Promise<boolean> {
    return this.run(async () => {
      const name = this.prefix + stream;
      const previous = await this.seals.find(name, record.revision - 1);
      if (typeof previous !== 'bigint') return false;
      const events = spread(record);
      const appended = await this.connection.append(name, events, previous < 0n ? NO_STREAM : previous);
      if (appended) this.seals.remember(name, record.revision, previous + BigInt(events.length));
      return appended;
    });
  }

  read(stream: string, afterRevision: number, limit: number): Promise<StoredRecord[]> {
    return this.run(async () => {
      const name = this.prefix + stream;
      const previous = await this.seals.find(name, afterRevision);
      const records: StoredRecord[] = [];
      if (previous === 'unwritten') return records;
      const gatherer = new Gatherer();
      for await (const event of this.connection.read(name, previous === 'truncated' ? 0n : previous + 1n)) {
        if (records.length >= limit) break;
        const record = gatherer.add(event);
        if (!record) continue;
        this.seals.remember(name, record.revision, event.revision);
        records.push(record);
      }
      return records;
    });
  }

  readAll(after: LogPosition, limit: number): Promise<LogPage> {
    return this.run(async () => {
      const page = await readLog(this.connection, this.prefix, after, limit);
      return { ...page, records: await this.truncations.withoutTruncated(page.records) };
    });
  }

  async waitForAppend(after: LogPosition, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.closed) return;
    let wake!: () => void;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.sleepers.add(wake);
    signal.addEventListener('abort', wake);
    try {
      await this.run(() => this.connection.waitForEvent(serverPosition(after), this.prefix, woken));
    } finally {
      this.sleepers.delete(wake);
      signal.removeEventListener('abort', wake);
    }
  }

  /** A crash between its two steps leaves the records out of the log but in their stream, until it is repeated. */
  truncate(stream: string, revision: number): Promise<void> {
    return this.run(async () => {
      const name = this.prefix + stream;
      const last = await this.connection.last(name);
      const firstKept = Math.min(revision, (last && sealOf(last)?.revision) ?? 1);
      if (firstKept <= 1) return;
      await this.truncations.add({ stream, revision: firstKept });
      const previous = await this.seals.find(name, firstKept - 1);
      if (typeof previous === 'bigint') await raiseMetadata(this.connection, name, '$tb', Number(previous) + 1);
    });
  }

  loadCheckpoint(follower: string): Promise<LogPosition> {
    return this.run(async () => {
      const saved = await this.connection.last(this.checkpointStream(follower));
      return (saved?.data as { position: LogPosition } | undefined)?.position ?? '';
    });
  }

  saveCheckpoint(follower: string, position: LogPosition): Promise<void> {
    return this.run(async () => {
      const stream = this.checkpointStream(follower);
      // The cap lets a scavenge drop every checkpoint but the last.
      if (!this.cappedCheckpoints.has(stream)) await raiseMetadata(this.connection, stream, '$maxCount', 1);
      this.cappedCheckpoints.add(stream);
      await this.connection.append(stream, [{ type: 'CheckpointSaved', data: { position } }], ANY);
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const wake of this.sleepers) wake();
    await Promise.allSettled(this.running);
    await this.connection.close();
  }

  private checkpointStream(follower: string): string {
    return `${this.namespace}:checkpoint-${follower}`;
  }

  private async run<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.closed) throw new StoreUnavailable('The event store is closed.');
    const running = work();
    this.running.add(running);
    try {
      return await running;
    } finally {
      this.running.delete(running);
    }
  }
}
