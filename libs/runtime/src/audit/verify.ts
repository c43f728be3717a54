import { setImmediate as yieldTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Verification } from '#api';
import { type CompiledGraph, type EventData, sessionNotFound, toSnapshot } from '#engine';
import { type LogPosition, StoreUnavailable } from '#event-store';
import type { Catalog } from '../authoring/catalog.js';
import type { Parts } from '../parts.js';
import type { Projector } from '../projection/projector.js';
import type { SessionQueries } from '../queries/session-queries.js';
import { sessionIdOf, sessionStream } from '../records.js';
import { checkedGraph } from './checked-graph.js';
import { againIfErased, historyOf } from './history.js';
import { type GraphSource, Verifier } from './verifier.js';

const LOG_PAGE_RECORDS = 1_000;
const LIST_PAGE_SESSIONS = 500;
const SESSIONS_AT_ONCE = 16;
const GRAPHS_KEPT = 64;

/** Verifies sessions in the store, and the read model against them. */
export class StoreVerifier {
  constructor(
    private readonly parts: Parts,
    private readonly catalog: Catalog,
    private readonly projector: Projector,
    private readonly queries: SessionQueries,
  ) {}

  async one(sessionId: string, expect?: string): Promise<Verification> {
    await this.projector.catchUp();
    const verification = await this.verify(sessionId, this.graphSource(), expect);
    if (verification.seq === 0 && verification.ok) throw sessionNotFound(sessionId);
    return verification;
  }

  /** Every session in the log, then those that only the read model knows, which were deleted from the log. */
  async *all(): AsyncGenerator<Verification> {
    const graphOf = this.graphSource();
    for (const pages of [this.sessionsInLog(), this.sessionsOnlyInReadModel()]) {
      for await (const ids of pages) {
        await this.projector.catchUp();
        for (let from = 0; from < ids.length; from += SESSIONS_AT_ONCE) {
          const some = ids.slice(from, from + SESSIONS_AT_ONCE);
          const results = await Promise.all(some.map((id) => this.verify(id, graphOf)));
          yield* results.filter(({ seq, ok }) => seq > 0 || !ok);
          await yieldTurn();
        }
      }
    }
  }

  private verify(sessionId: string, graphOf: GraphSource, expect?: string): Promise<Verification> {
    return againIfErased(() => this.verifyOnce(sessionId, graphOf, expect));
  }

  private async verifyOnce(sessionId: string, graphOf: GraphSource, expect?: string): Promise<Verification> {
    // The row is read first, so the stream cannot be behind it unless it was cut short.
    const row = await this.queries.projected(sessionId);
    const verifier = new Verifier(sessionId, graphOf, this.parts.limits, expect);
    const { session } = verifier;
    let revision = 0;
    for await (const page of historyOf(this.parts.store, sessionId)) {
      for (const stored of page) {
        await verifier.add(stored);
        revision = stored.revision;
        if (!verifier.isSound || revision !== row?.revision) continue;
        if (JSON.stringify(row.snapshot) === JSON.stringify(toSnapshot(session))) continue;
        verifier.report('read_model_mismatch', session.seq, 'The read model differs from a replay up to this event.');
      }
    }
    if (verifier.isSound && row && row.revision > revision) {
      verifier.report('history_cut_short', session.seq + 1, 'The read model has seen events that the store has lost.');
    } else if (verifier.isSound && !row && session.status !== 'new' && !(await this.isProjected(sessionId))) {
      verifier.report('read_model_mismatch', null, 'The read model lacks this session. Rebuild it.');
    }
    return verifier.finish();
  }

  private async isProjected(sessionId: string): Promise<boolean> {
    await this.projector.catchUp();
    return (await this.queries.projected(sessionId)) !== undefined;
  }

  /** Each session once, at its first stored record, which need not be revision 1 in an erased or damaged stream. */
  private async *sessionsInLog(): AsyncGenerator<string[]> {
    const { store } = this.parts;
    for (let position: LogPosition = '', atEnd = false; !atEnd;) {
      const page = await store.readAll(position, LOG_PAGE_RECORDS);
      ({ position, atEnd } = page);
      const earliest = new Map<string, number>();
      for (const { stream, revision } of page.records.toReversed()) {
        const id = sessionIdOf(stream);
        if (id !== undefined) earliest.set(id, revision);
      }
      const isFirst = await Promise.all(
        [...earliest].map(async ([id, revision]) => revision === 1 || revision === (await this.firstRevision(id))),
      );
      yield [...earliest.keys()].filter((_, index) => isFirst[index]).reverse();
    }
  }

  private async *sessionsOnlyInReadModel(): AsyncGenerator<string[]> {
    let cursor: string | undefined;
    do {
      const page = await this.queries.list({ limit: LIST_PAGE_SESSIONS, cursor });
      const ids = page.sessions.map(({ session_id }) => session_id);
      const firsts = await Promise.all(ids.map((id) => this.firstRevision(id)));
      yield ids.filter((_, index) => firsts[index] === undefined);
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  }

  private async firstRevision(sessionId: string): Promise<number | undefined> {
    return (await this.parts.store.read(sessionStream(sessionId), 0, 1))[0]?.revision;
  }

  /** Each audit reads its graphs afresh: the copies that are cached for commands would hide an edit. */
  private graphSource(): GraphSource {
    const graphs = new LRUCache<string, Promise<CompiledGraph | string>>({ max: GRAPHS_KEPT });
    return (start) => {
      const name = JSON.stringify([start.storyline, start.version, start.agent_name, start.graph_hash]);
      const graph = graphs.get(name) ?? this.loadGraph(start);
      graphs.set(name, graph);
      return graph;
    };
  }

  private async loadGraph(start: EventData<'SessionStarted'>): Promise<CompiledGraph | string> {
    await this.catalog.ledger.refresh();
    const version = this.catalog.entries.get(start.storyline)?.versions[start.version - 1];
    if (version?.status !== 'published' || version.graph_hash !== start.graph_hash) {
      return `The session's graph was never published as version ${start.version} of its storyline.`;
    }
    const graph = await this.parts.graphs.load(start.graph_hash).catch((error: unknown) => {
      if (error instanceof StoreUnavailable) throw error;
      return undefined;
    });
    return checkedGraph(graph, start.graph_hash);
  }
}
