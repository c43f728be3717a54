import { setImmediate as yieldTurn } from 'node:timers/promises';
import { type Command, type EngineEvent, evolve, type Session, type SessionEvent } from '#engine';
import { type EventStore, type LogRecord, openRecord, type RecordBody, type StoredRecord } from '#event-store';

const SESSION_PREFIX = 'session-';
/** A record can be 900 KB, so this keeps a page under 30 MB. */
const PAGE_RECORDS = 32;
/** SQLite answers at once, so a long stream would otherwise keep every other caller waiting. */
const PAGES_IN_A_TURN = 8;

/** A record with `refusal` keeps only its command's type and ids. */
export type SessionRecord = RecordBody<Command, EngineEvent>;

export function sessionStream(sessionId: string): string {
  return SESSION_PREFIX + sessionId;
}

export function sessionIdOf(stream: string): string | undefined {
  return stream.startsWith(SESSION_PREFIX) ? stream.slice(SESSION_PREFIX.length) : undefined;
}

/** A stream's records after a revision, a page at a time, so that a long one is never in memory whole. */
export async function* pagesOf(store: EventStore, stream: string, afterRevision = 0): AsyncGenerator<StoredRecord[]> {
  for (let after = afterRevision, pages = 1; ; pages++) {
    const page = await store.read(stream, after, PAGE_RECORDS);
    const last = page.at(-1);
    if (!last) return;
    yield page;
    if (page.length < PAGE_RECORDS) return;
    after = last.revision;
    if (pages % PAGES_IN_A_TURN === 0) await yieldTurn();
  }
}

export function applyRecord(session: Session, record: SessionRecord): void {
  const at = Date.parse(record.at);
  for (const event of record.events) evolve(session, event, at);
}

/** A record's events as callers see them. */
export function eventsOf(record: SessionRecord, hash: string): SessionEvent[] {
  const { command, at } = record;
  const claim = 'actor' in command ? command.actor : undefined;
  return record.events.map(({ type, data }, index) => {
    const event = {
      session_id: command.session_id,
      seq: record.seq + index,
      type,
      at,
      data,
      command_id: command.command_id,
      storyline: record.storyline,
      actor: record.actor ?? claim ?? null,
      hash,
    } as SessionEvent;
    if (record.actor !== undefined) {
      event.actor_verified = true;
      if (claim !== undefined) event.claimed_actor = claim;
    }
    if (record.traceparent !== undefined) event.traceparent = record.traceparent;
    return event;
  });
}

/** The events of any record in the log: none unless it belongs to a session. */
export function sessionEvents(record: LogRecord): SessionEvent[] {
  return sessionIdOf(record.stream) === undefined ? [] : eventsOf(openRecord<SessionRecord>(record), record.hash);
}
