import { ANY } from '@eventstore/db-client';
import type { LogRecord } from '../port.js';
import type { Connection } from './connection.js';

interface Truncation {
  stream: string;
  revision: number;
}

/**
 * `$all` shows truncated events until the server is scavenged. Truncations are therefore listed in one stream,
 * whose tail tells a reader of the log, in one call for each page, what to leave out.
 */
export class Truncations {
  private readonly firstKept = new Map<string, number>();
  private next = 0n;

  constructor(
    private readonly connection: Connection,
    private readonly list: string,
  ) {}

  async add(truncation: Truncation): Promise<void> {
    await this.catchUp();
    if (truncation.revision <= this.firstKeptOf(truncation.stream)) return;
    await this.connection.append(this.list, [{ type: 'StreamTruncated', data: truncation }], ANY);
  }

  async withoutTruncated(records: LogRecord[]): Promise<LogRecord[]> {
    if (records.length > 0) await this.catchUp();
    return records.filter(({ stream, revision }) => revision >= this.firstKeptOf(stream));
  }

  private firstKeptOf(stream: string): number {
    return this.firstKept.get(stream) ?? 1;
  }

  private async catchUp(): Promise<void> {
    for await (const event of this.connection.read(this.list, this.next)) {
      const { stream, revision } = event.data as Truncation;
      this.firstKept.set(stream, Math.max(revision, this.firstKeptOf(stream)));
      this.next = event.revision + 1n;
    }
  }
}
