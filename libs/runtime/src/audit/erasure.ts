import { sessionNotFound } from '#engine';
import type { Caller } from '../caller.js';
import type { SessionLanes } from '../commands/session-lanes.js';
import { Ledger } from '../ledger.js';
import type { Parts } from '../parts.js';
import type { Projector } from '../projection/projector.js';
import type { SessionQueries } from '../queries/session-queries.js';
import { sessionStream } from '../records.js';
import { appendTombstone } from './tombstone.js';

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
      await this.parts.store.truncate(sessionStream(sessionId), await appendTombstone(this.parts, sessionId, actor));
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
}
