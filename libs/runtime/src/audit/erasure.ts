import { type EventData, sessionNotFound } from '#engine';
import { FORMAT_VERSION, openRecord, sealRecord, type StoredRecord } from '#event-store';
import type { Caller } from '../caller.js';
import type { SessionLanes } from '../commands/session-lanes.js';
import { Ledger } from '../ledger.js';
import type { Parts } from '../parts.js';
import type { Projector } from '../projection/projector.js';
import type { SessionQueries } from '../queries/session-queries.js';
import { pagesOf, type SessionRecord, sessionStream } from '../records.js';
import { isoTime } from '../time.js';

type ErasureEvent =
  | { type: 'ErasureBegun'; data: { session_ids: string[]; actor?: string } }
  | { type: 'ErasureFinished'; data: { session_ids: string[] } };

const SESSIONS_AT_ONCE = 1_000;

/**
 * Erasing takes three writes: the tombstone, the removal of the records before it, and the purge of the read model.
 * Each is safe to repeat, and the intent is stored first, so the next erasure or start-up finishes what a crash left.
 */
export class Erasure {
  /** Who asked, for each session whose erasure is not known to be finished. */
  private readonly unfinished = new Map<string, string | undefined>();
  private readonly ledger: Ledger<ErasureEvent>;

  constructor(
    private readonly parts: Parts,
    private readonly lanes: SessionLanes,
    private readonly projector: Projector,
    private readonly queries: SessionQueries,
  ) {
    this.ledger = new Ledger(parts, 'erasures', ({ type, data }) => {
      for (const id of data.session_ids) {
        if (type === 'ErasureBegun') this.unfinished.set(id, data.actor);
        else this.unfinished.delete(id);
      }
    });
  }

  async eraseSession(sessionId: string, caller: Caller): Promise<string[]> {
    const [first] = await this.parts.store.read(sessionStream(sessionId), 0, 1);
    if (!first) throw sessionNotFound(sessionId);
    await this.erase([sessionId], caller);
    return [sessionId];
  }

  async eraseSubject(subject: string, caller: Caller): Promise<string[]> {
    await this.finish();
    await this.projector.catchUp();
    const erased: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.queries.list({ subject, limit: SESSIONS_AT_ONCE, cursor }, caller.agentName);
      const ids = page.sessions.map(({ session_id }) => session_id);
      if (ids.length > 0) await this.erase(ids, caller);
      erased.push(...ids);
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
    return erased;
  }

  /** Finishes every erasure that any process has begun. */
  async finish(): Promise<void> {
    await this.ledger.refresh();
    const begun = [...this.unfinished];
    if (begun.length === 0) return;
    for (const [sessionId, actor] of begun) {
      await this.parts.store.truncate(sessionStream(sessionId), await this.bury(sessionId, actor));
      // Reading the tombstone replaces the content in this process's cache.
      await this.lanes.run(sessionId, (stream) => stream.catchUp());
    }
    await this.projector.purge();
    const data = { session_ids: begun.map(([sessionId]) => sessionId) };
    await this.ledger.append('Erase', undefined, () => ({ type: 'ErasureFinished', data }));
  }

  private async erase(session_ids: string[], { name: actor }: Caller): Promise<void> {
    await this.ledger.append('Erase', actor, () => ({ type: 'ErasureBegun', data: { session_ids, actor } }));
    await this.finish();
  }

  /** Appends the tombstone unless it is there, and returns its revision. It replays nothing, so a damaged session goes too. */
  private async bury(sessionId: string, actor: string | undefined): Promise<number> {
    const { store, now } = this.parts;
    const stream = sessionStream(sessionId);
    let last: StoredRecord | undefined;
    let start: EventData<'SessionStarted'> | undefined;
    for (;;) {
      for await (const page of pagesOf(store, stream, last?.revision)) {
        last = page.at(-1);
        for (const stored of page) {
          const event = start ? undefined : openRecord<SessionRecord>(stored).events[0];
          if (event?.type === 'SessionStarted') start = event.data;
        }
      }
      if (!last) return 0;
      const { command, seq, events, at } = openRecord<SessionRecord>(last);
      if (command.type === 'EraseSession') return last.revision;
      const { storyline = '', version = 0, agent_name = '' } = start ?? {};
      const data = { last_seq: seq + events.length - 1, last_hash: last.hash, storyline, version, agent_name };
      const record: SessionRecord = {
        v: FORMAT_VERSION,
        at: isoTime(Math.max(now(), Date.parse(at))),
        seq: data.last_seq + 1,
        storyline: start?.storyline,
        actor,
        command: { type: 'EraseSession', session_id: sessionId, command_id: '#erase' },
        events: [{ type: 'SessionErased', data }],
      };
      const tombstone = sealRecord(last, record);
      if (await store.append(stream, tombstone)) return tombstone.revision;
    }
  }
}
