import { FORMAT_VERSION, openRecord, sealRecord, type StoredRecord, UnreadableStore } from '#event-store';
import type { Parts } from '../parts.js';
import { pagesOf, type SessionRecord, sessionStream } from '../records.js';
import { isoTime } from '../time.js';

/** The little that a tombstone keeps of its session. */
class Remains {
  last: StoredRecord | undefined;
  isErased = false;
  seq = 0;
  at = 0;
  origin = { storyline: '', version: 0, agent_name: '' };

  /** Nothing is replayed and a damaged record is passed over, so that no session is beyond erasing. */
  add(stored: StoredRecord): void {
    this.last = stored;
    try {
      const { seq, at, events } = openRecord<SessionRecord>(stored);
      const [first] = events;
      this.isErased = first?.type === 'SessionErased';
      this.seq = seq + events.length - 1 || this.seq;
      this.at = Date.parse(at) || this.at;
      if (first?.type !== 'SessionStarted') return;
      const { storyline, version, agent_name } = first.data;
      this.origin = { storyline, version, agent_name };
    } catch (error) {
      if (error instanceof UnreadableStore) throw error;
    }
  }
}

/** Appends SessionErased unless it is there already, and returns its revision. */
export async function appendTombstone({ store, now }: Parts, sessionId: string, actor?: string): Promise<number> {
  const stream = sessionStream(sessionId);
  const remains = new Remains();
  for (;;) {
    for await (const page of pagesOf(store, stream, remains.last?.revision)) {
      for (const stored of page) remains.add(stored);
    }
    const { last, isErased, seq, at, origin } = remains;
    if (!last || isErased) return last?.revision ?? 0;
    const record: SessionRecord = {
      v: FORMAT_VERSION,
      at: isoTime(Math.max(now(), at)),
      seq: seq + 1,
      storyline: origin.storyline || undefined,
      actor,
      command: { type: 'EraseSession', session_id: sessionId, command_id: '#erase' },
      events: [{ type: 'SessionErased', data: { last_seq: seq, last_hash: last.hash, ...origin } }],
    };
    const tombstone = sealRecord(last, record);
    if (await store.append(stream, tombstone)) return tombstone.revision;
  }
}
