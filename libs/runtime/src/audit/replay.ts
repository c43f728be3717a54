import { evolve, newSession, quote, Refusal, sessionNotFound, view, type View } from '#engine';
import { openRecord } from '#event-store';
import type { Parts } from '../parts.js';
import { pagesOf, type SessionRecord, sessionStream } from '../records.js';

/** The view as it was at a seq or a time, from events alone. An erased session has only its last moment. */
export async function replay(parts: Parts, sessionId: string, moment: { seq?: number; at?: string }): Promise<View> {
  const session = newSession(sessionId);
  const lastSeq = moment.seq ?? Infinity;
  const lastAt = moment.at === undefined ? Infinity : Date.parse(moment.at);
  let at = 0;
  reading: for await (const page of pagesOf(parts.store, sessionStream(sessionId))) {
    for (const stored of page) {
      const record = openRecord<SessionRecord>(stored);
      if (record.events.length === 0) continue;
      const recordedAt = Date.parse(record.at);
      if (session.seq >= lastSeq) break reading;
      if (recordedAt > lastAt && record.command.type !== 'EraseSession') {
        if (session.status !== 'new') break reading;
        throw new Refusal('session_not_found', `Session ${quote(sessionId)} began later, at ${record.at}.`);
      }
      at = recordedAt;
      for (const event of record.events) if (session.seq < lastSeq) evolve(session, event, at);
    }
  }
  if (session.status === 'new') throw sessionNotFound(sessionId);
  if (moment.seq !== undefined && moment.seq > session.seq) {
    throw new Refusal('invalid_request', `seq must be at most ${session.seq}, the session's last.`);
  }
  return view(await parts.graphs.of(session), session, moment.at === undefined ? at : lastAt);
}
