import { BACKWARDS } from '@eventstore/db-client';
import { LRUCache } from 'lru-cache';
import type { Connection } from './connection.js';
import { sealOf } from './spread.js';

const REMEMBERED_SEALS = 50_000;

/** The server counts events and we count records. Where a record ends never changes, so it is safe to remember. */
export class Seals {
  private readonly numbers = new LRUCache<string, bigint>({ max: REMEMBERED_SEALS });

  constructor(private readonly connection: Connection) {}

  remember(stream: string, revision: number, eventNumber: bigint): void {
    this.numbers.set(`${revision} ${stream}`, eventNumber);
  }

  /** The number of a record's last event, -1 for revision 0. It is sought from the stream's end. */
  async find(stream: string, revision: number): Promise<bigint | 'unwritten' | 'truncated'> {
    if (revision === 0) return -1n;
    const known = this.numbers.get(`${revision} ${stream}`);
    if (known !== undefined) return known;
    const last = await this.connection.last(stream);
    if (!last) return 'unwritten';
    const events =
      sealOf(last)?.revision === revision ? [last] : this.connection.read(stream, last.revision, BACKWARDS);
    for await (const event of events) {
      const seal = sealOf(event);
      if (!seal) continue;
      this.remember(stream, seal.revision, event.revision);
      if (seal.revision <= revision) return seal.revision === revision ? event.revision : 'unwritten';
    }
    return 'truncated';
  }
}
