import type { EventPage, SessionPage, Statistics } from '#api';
import { newSession, type Session, type SessionEvent, type Snapshot, toSnapshot, type View, view } from '#engine';
import { openRecord, type StoredRecord, UnreadableStore } from '#event-store';
import type { ReadModel, SessionRow } from '#read-model';
import type { Parts } from '../parts.js';
import { advance } from '../projection/advance.js';
import type { Projector } from '../projection/projector.js';
import { sessionOf } from '../projection/rows.js';
import { pagesOf, type SessionRecord, sessionStream } from '../records.js';
import { eventPage, revisionBefore } from './event-pages.js';
import { type ListQuery, listSessions } from './lists.js';
import { statisticsOf } from './statistics.js';
import { StreamBell } from './stream-bell.js';
import { watchStream } from './watch.js';

/** The read side. Its caller has parsed the input and checked access. */
export class SessionQueries {
  private readonly bell: StreamBell;

  constructor(
    private readonly parts: Parts,
    private readonly readModel: ReadModel,
    private readonly projector: Projector,
  ) {
    this.bell = new StreamBell(parts.store, async () => {
      await projector.trusted();
      return (await readModel.checkpoint('live')).progress.position;
    });
  }

  /** The projected row and the rest of the stream, so never older than an acknowledged command. */
  async load(id: string): Promise<Session> {
    const row = await this.row(id);
    const session = row ? sessionOf(row) : newSession(id);
    for await (const page of pagesOf(this.parts.store, sessionStream(id), row?.revision)) {
      for (const record of page) apply(session, record);
    }
    return session;
  }

  async view(session: Session): Promise<View> {
    return view(await this.parts.graphs.of(session), session, Math.max(this.parts.now(), session.updatedAt));
  }

  async list(query: ListQuery, agentName?: string): Promise<SessionPage> {
    // The lag is taken first, so that the rows are at least as fresh as it says.
    const lagMs = await this.projector.lagMs();
    return { ...(await listSessions(this.readModel, query, agentName)), lag_ms: lagMs };
  }

  events(id: string, after: number, limit: number): Promise<EventPage> {
    return eventPage(this.parts.store, sessionStream(id), after, limit);
  }

  /** Ends with the session's last event, or when `signal` aborts. */
  async *watch(id: string, after: number, signal: AbortSignal): AsyncIterable<SessionEvent> {
    const [{ store }, stream] = [this.parts, sessionStream(id)];
    // Reading starts before the newest event whatever `after` is, because that one may be the end.
    const revision = await revisionBefore(store, stream, Math.min(after, (await this.load(id)).seq - 1));
    yield* watchStream(store, this.bell, stream, { after, revision }, signal);
  }

  async statistics(key: string): Promise<Statistics> {
    const lagMs = await this.projector.lagMs();
    return statisticsOf(key, await this.readModel.counters(key), lagMs);
  }

  /** The row alone, for comparing with a replay. */
  async projected(id: string): Promise<{ revision: number; snapshot: Snapshot } | undefined> {
    const row = await this.row(id);
    return row && { revision: row.revision, snapshot: toSnapshot(sessionOf(row)) };
  }

  private async row(id: string): Promise<SessionRow | undefined> {
    await this.projector.trusted();
    return (await this.readModel.rows('live', [id]))[0];
  }
}

/** The fault's own message may quote the record, so it is not passed on. */
function apply(session: Session, record: StoredRecord): void {
  try {
    advance(session, openRecord<SessionRecord>(record));
  } catch (error) {
    if (error instanceof UnreadableStore) throw error;
    throw new UnreadableStore(
      `Session ${session.id} cannot be read past seq ${session.seq}. Verify it, and restore the store from a backup.`,
    );
  }
}
