import { type CompiledGraph, newSession, type Session, waitingTimers } from '#engine';
import { type LogRecord, openRecord, StoreUnavailable, UnreadableStore } from '#event-store';
import type { Changes, SessionRow, WrittenRow } from '#read-model';
import type { Graphs } from '../graphs.js';
import type { SessionRecord } from '../records.js';
import { advance, isTombstone } from './advance.js';
import { sessionOf, stateOf } from './rows.js';
import { NO_TERMS, type Terms, termsOf } from './terms.js';

/** A session as the projector holds it between batches. */
export interface Tracked {
  session: Session;
  /** 0 until it has a row. */
  serial: number;
  revision: number;
  /** As its row was last written. */
  terms: Terms;
  /** What its past has added to the counters, so that erasing can take it back. */
  tally: Map<string, number>;
  /** The data that its row holds. Data is never changed in place, so the same object needs no writing. */
  written: { data: Session['data']; size: number } | undefined;
  /** Of its row, in characters. */
  size: number;
}

export function untracked(sessionId: string): Tracked {
  const session = newSession(sessionId);
  return { session, serial: 0, revision: 0, terms: NO_TERMS, tally: new Map(), written: undefined, size: 0 };
}

export function tracked(row: SessionRow): Tracked {
  const session = sessionOf(row);
  return {
    session,
    serial: row.serial,
    revision: row.revision,
    terms: termsOf(session),
    tally: new Map(JSON.parse(row.tally) as [string, number][]),
    written: { data: session.data, size: row.data.length },
    size: row.state.length + row.tally.length + row.data.length,
  };
}

/** Works out what a page of the log changes, with each session written once. */
export class Batch {
  readonly touched = new Set<Tracked>();
  /** The first fault of each session. An error's message may quote a record, so only its name is kept. */
  readonly faults = new Map<string, { revision: number; fault: string }>();
  events = 0;
  private readonly removed: number[] = [];
  private readonly marks: Changes['marks'] = [];
  private readonly counts = new Map<string, Map<string, number>>();

  /** @param serial The highest that has been given out. */
  constructor(public serial: number) {}

  add(entry: Tracked, stored: LogRecord): void {
    const { session } = entry;
    const { storyline } = session;
    try {
      const record = openRecord<SessionRecord>(stored);
      for (const counter of advance(session, record)) {
        entry.tally.set(counter, (entry.tally.get(counter) ?? 0) + 1);
        this.count(session.storyline, counter, 1);
      }
      if (isTombstone(record)) this.forget(entry, storyline);
      this.events += record.events.length;
    } catch (error) {
      if (error instanceof UnreadableStore) throw error;
      return this.noteFault(session, stored.revision, error);
    }
    if (session.status === 'new') return;
    entry.serial ||= ++this.serial;
    entry.revision = stored.revision;
    this.touched.add(entry);
  }

  async changes(graphs: Graphs): Promise<Changes> {
    const rows: WrittenRow[] = [];
    for (const entry of this.touched) {
      const { session } = entry;
      try {
        const found = session.status === 'active' ? graphs.of(session) : undefined;
        const graph = found instanceof Promise ? await found : found;
        const terms = termsOf(session);
        const row = rowOf(entry, graph);
        this.mark(entry, session.storyline, terms);
        rows.push(row);
      } catch (error) {
        if (error instanceof StoreUnavailable) throw error;
        this.noteFault(session, entry.revision, error);
      }
    }
    const counts: Changes['counts'] = [];
    for (const [storyline, counters] of this.counts) {
      for (const [counter, change] of counters) if (change !== 0) counts.push([storyline, counter, change]);
    }
    return { removed: this.removed, rows, marks: this.marks, counts };
  }

  /** Leaves the read model as a rebuild would, which meets the tombstone alone. */
  private forget(entry: Tracked, storyline: string): void {
    this.mark(entry, storyline, NO_TERMS);
    for (const [counter, count] of entry.tally) this.count(storyline, counter, -count);
    entry.tally.clear();
    if (entry.serial !== 0) this.removed.push(entry.serial);
    entry.serial = 0;
    entry.written = undefined;
  }

  private mark(entry: Tracked, storyline: string, terms: Terms): void {
    const change = (from: Terms, to: Terms, sign: 1 | -1): void => {
      for (const [term, isCounted] of from) {
        const other = to.get(term);
        if (other === undefined) this.marks.push([term, entry.serial, sign]);
        if (isCounted && !other) this.count(storyline, term, sign);
      }
    };
    change(entry.terms, terms, -1);
    change(terms, entry.terms, 1);
    entry.terms = terms;
  }

  private count(storyline: string, counter: string, change: number): void {
    let counters = this.counts.get(storyline);
    if (!counters) this.counts.set(storyline, (counters = new Map<string, number>()));
    counters.set(counter, (counters.get(counter) ?? 0) + change);
  }

  private noteFault({ id }: Session, revision: number, error: unknown): void {
    if (!this.faults.has(id)) this.faults.set(id, { revision, fault: (error as Error).name });
  }
}

function rowOf(entry: Tracked, graph: CompiledGraph | undefined): WrittenRow {
  const { session, serial, revision } = entry;
  const dueAt = graph && waitingTimers(graph, session)[0]?.dueAt;
  const state = stateOf(session);
  const tally = JSON.stringify([...entry.tally]);
  const data = session.data === entry.written?.data ? undefined : JSON.stringify(session.data);
  if (data !== undefined) entry.written = { data: session.data, size: data.length };
  entry.size = state.length + tally.length + entry.written!.size;
  return {
    serial,
    sessionId: session.id,
    revision,
    idleAt: session.status === 'active' ? session.updatedAt : null,
    timerAt: dueAt === undefined ? null : Math.ceil(dueAt),
    inputAt: session.pendingInputs[0]?.at ?? null,
    state,
    tally,
    data,
  };
}
