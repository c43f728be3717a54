import { BrokenHistory, newSession, type Session } from '#engine';
import { type EventStore, NO_HASH, openRecord, type StoredRecord } from '#event-store';
import { storeWentBack } from '../faults.js';
import { applyRecord, pagesOf, type SessionRecord, sessionStream } from '../records.js';

const BASE_BYTES = 1_000;
const MOST_BYTES = 8_000_000;

/** A session as far as this process has read its stream. Another process may have appended since. */
export class SessionStream {
  readonly name: string;
  readonly session: Session;
  revision = 0;
  hash = NO_HASH;
  /** The time of the last record. */
  at = 0;
  /** The revision that answered each command_id. */
  readonly answered = new Map<string, number>();
  /** Where each InputReceived is. */
  readonly messages: { seq: number; revision: number }[] = [];
  private bodyBytes = 0;

  constructor(
    private readonly store: EventStore,
    sessionId: string,
  ) {
    this.name = sessionStream(sessionId);
    this.session = newSession(sessionId);
  }

  /** A generous guess at its memory, capped so that the longest session can still be cached. */
  get weightBytes(): number {
    return Math.min(BASE_BYTES + this.bodyBytes, MOST_BYTES);
  }

  /** Applies what has been appended since, and says whether there was anything. */
  async catchUp(): Promise<boolean> {
    const before = this.revision;
    for await (const page of pagesOf(this.store, this.name, before)) {
      for (const stored of page) {
        const record = openRecord<SessionRecord>(stored);
        if (record.command.type === 'EraseSession') this.answered.clear();
        else if (stored.revision !== this.revision + 1) throw new BrokenHistory(`${this.name} is missing a record.`);
        applyRecord(this.session, record);
        this.advance(stored, record, Date.parse(record.at));
      }
    }
    return this.revision > before;
  }

  /** For when the store has shown that this copy is behind: by a conflict, or by a record that is gone. */
  async catchUpAfterMiss(): Promise<void> {
    if (!(await this.catchUp())) throw storeWentBack('Send the request again, and verify the session.');
  }

  /** Moves past a durable record whose events the session already holds. */
  advance(stored: StoredRecord, { command, seq, events }: SessionRecord, at: number): void {
    this.revision = stored.revision;
    this.hash = stored.hash;
    this.at = at;
    this.bodyBytes += stored.body.length;
    this.answered.set(command.command_id, stored.revision);
    if (events[0]?.type === 'InputReceived') this.messages.push({ seq, revision: stored.revision });
  }

  /** Nothing if the record has been erased meanwhile. */
  async recordAt(revision: number): Promise<{ record: SessionRecord; hash: string } | undefined> {
    const [stored] = await this.store.read(this.name, revision - 1, 1);
    return stored?.revision === revision ? { record: openRecord<SessionRecord>(stored), hash: stored.hash } : undefined;
  }
}
