import { deepFreeze, fromSnapshot, type JsonObject, type Session, type Snapshot, toSnapshot } from '#engine';
import type { ListedRow, SessionRow } from '#read-model';

// A session's data is kept apart from the rest of its state, so that a list never reads it.

const NO_DATA = {};

export function stateOf(session: Session): string {
  return JSON.stringify(toSnapshot({ ...session, data: NO_DATA }));
}

export function sessionWithoutData({ sessionId, state }: ListedRow): Session {
  return fromSnapshot(sessionId, JSON.parse(state) as Snapshot);
}

export function sessionOf(row: SessionRow): Session {
  const session = sessionWithoutData(row);
  session.data = deepFreeze(JSON.parse(row.data) as JsonObject);
  return session;
}
