import type { EventPage } from '#api';
import type { SessionEvent } from '#engine';
import { type EventStore, openRecord, type StoredRecord } from '#event-store';
import { eventsOf, pagesOf, type SessionRecord } from '../records.js';

/** A page ends early once its records are this large. */
const PAGE_CHARS = 16_000_000;
/** So few records are quicker to read than to search. */
const NEAR_RECORDS = 32;

/** A revision that no event after `seq` is at or before, and not far short of the first. Found by bisection. */
export async function revisionBefore(store: EventStore, stream: string, seq: number): Promise<number> {
  if (seq <= NEAR_RECORDS) return 0;
  const isBefore = async (revision: number): Promise<boolean> => {
    const [next] = await store.read(stream, revision, 1);
    return next !== undefined && openRecord(next).seq <= seq + 1;
  };
  let [low, high] = [0, seq];
  // Records with no events can put a revision ahead of its seq.
  while (await isBefore(high)) [low, high] = [high, 2 * high];
  while (high - low > NEAR_RECORDS) {
    const middle = Math.floor((low + high) / 2);
    if (await isBefore(middle)) low = middle;
    else high = middle;
  }
  return low;
}

export function eventsAfter(record: StoredRecord, seq: number): SessionEvent[] {
  return eventsOf(openRecord<SessionRecord>(record), record.hash).filter((event) => event.seq > seq);
}

export async function eventPage(store: EventStore, stream: string, after: number, limit: number): Promise<EventPage> {
  const events: SessionEvent[] = [];
  let chars = 0;
  for await (const page of pagesOf(store, stream, await revisionBefore(store, stream, after))) {
    for (const record of page) {
      const isFull = chars > PAGE_CHARS;
      for (const event of eventsAfter(record, after)) {
        if (isFull || events.length === limit) return { events, next_cursor: events.at(-1)!.seq };
        events.push(event);
      }
      if (events.length > 0) chars += record.body.length;
    }
  }
  return { events, next_cursor: null };
}
