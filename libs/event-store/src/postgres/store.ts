import { openPostgres, type Postgres } from '#database';
import { AppendWatch } from '../append-watch.js';
import { Batcher } from '../batcher.js';
import type { EventStore, LogPage, LogPosition, LogRecord, StoredRecord } from '../port.js';
import { MAX_LIMIT, PAGE_BYTES } from '../sizes.js';
import { SCHEMA } from './schema.js';
import { STATEMENTS } from './statements.js';

const READS_PER_QUERY = 128;

interface Read {
  stream: string;
  afterRevision: number;
  limit: number;
}

type LogRow = Omit<LogRecord, 'body'> & { position: string; body: string | null };

export async function openPostgresStore(url: string): Promise<EventStore> {
  return new PostgresStore(await openPostgres(url, 'event store', SCHEMA));
}

/** All the appends that wait take one round trip, and so do all the reads. */
class PostgresStore implements EventStore {
  private readonly appends = new Batcher<LogRecord, boolean>(
    (records) => this.appendBatch(records),
    ({ body }) => body.length / PAGE_BYTES,
  );
  private readonly reads = new Batcher<Read, StoredRecord[]>(
    (reads) => this.readBatch(reads),
    () => 1 / READS_PER_QUERY,
  );
  private readonly watch = new AppendWatch(async () => {
    const [last] = await this.run<{ position: string | null }>('lastPosition');
    return Number(last?.position);
  });
  private closing: Promise<void> | undefined;

  constructor(private readonly postgres: Postgres) {}

  append(stream: string, { revision, body, hash }: StoredRecord): Promise<boolean> {
    return this.appends.add({ stream, revision, body, hash });
  }

  read(stream: string, afterRevision: number, limit: number): Promise<StoredRecord[]> {
    // No stream has such a name, and PostgreSQL would fail the other reads of the batch over it.
    if (stream.includes('\0')) return Promise.resolve([]);
    return this.reads.add({ stream, afterRevision, limit: Math.min(limit, MAX_LIMIT) });
  }

  async readAll(after: LogPosition, limit: number): Promise<LogPage> {
    const rows = await this.run<LogRow>('readAll', Number(after), Math.min(limit, MAX_LIMIT) + 1);
    const page: LogPage = { records: [], position: after, atEnd: true };
    for (const { position, stream, revision, body, hash } of rows) {
      if (body === null || page.records.length >= limit) return { ...page, atEnd: false };
      page.records.push({ stream, revision, body, hash });
      page.position = position;
    }
    return page;
  }

  waitForAppend(after: LogPosition, signal: AbortSignal): Promise<void> {
    return this.watch.wait(after, signal);
  }

  async truncate(stream: string, revision: number): Promise<void> {
    await this.run('truncate', stream, revision);
  }

  async loadCheckpoint(follower: string): Promise<LogPosition> {
    const [saved] = await this.run<{ position: LogPosition }>('loadCheckpoint', follower);
    return saved?.position ?? '';
  }

  async saveCheckpoint(follower: string, position: LogPosition): Promise<void> {
    await this.run('saveCheckpoint', follower, position);
  }

  async close(): Promise<void> {
    await Promise.all([this.appends.settled(), this.reads.settled()]);
    this.watch.close();
    await (this.closing ??= this.postgres.close());
  }

  private async appendBatch(records: LogRecord[]): Promise<boolean[]> {
    const [row] = await this.run<{ appended: boolean[] }>(
      'append',
      ...columns(records, 'stream', 'revision', 'hash', 'body'),
    );
    const { appended } = row!;
    if (appended.includes(true)) this.watch.appended();
    return appended;
  }

  private async readBatch(reads: Read[]): Promise<StoredRecord[][]> {
    const rows = await this.run<StoredRecord & { index: number }>(
      'read',
      ...columns(reads, 'stream', 'afterRevision', 'limit'),
    );
    const found = reads.map((): StoredRecord[] => []);
    for (const { index, revision, body, hash } of rows) found[index]!.push({ revision, body, hash });
    return found;
  }

  private run<Row extends object>(name: keyof typeof STATEMENTS, ...values: unknown[]): Promise<Row[]> {
    return this.postgres.query<Row>({ name: `events.${name}`, text: STATEMENTS[name], values });
  }
}

function columns<Row>(rows: Row[], ...names: (keyof Row)[]): unknown[][] {
  return names.map((name) => rows.map((row) => row[name]));
}
