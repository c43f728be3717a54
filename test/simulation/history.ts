import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import type { Graph } from '#engine';
import type { StoredRecord } from '#event-store';
import { JoinObserver } from '../support/join-observer.js';
import { MemoryEventStore } from '../support/memory-event-store.js';
import { TimerObserver } from './timer-observer.js';

const ENDS = { SessionCompleted: 'completed', SessionAborted: 'aborted', SessionCancelled: 'cancelled' };

/** What has really happened to a session. It is kept after an erasure, so that late answers can still be checked. */
export class SessionHistory {
  status = 'new';
  seq = 0;
  atMs = 0;
  refusals = 0;
  /** By command_id. */
  readonly records = new Map<string, any>();
  readonly unjudged = new Set<number>();
  joins?: JoinObserver;
  timers?: TimerObserver;

  add(record, hash: string, graphs: Map<string, Graph>): void {
    const { command, events, seq } = record;
    const atMs = Date.parse(record.at);
    assert.notEqual(this.status, 'erased', 'a record followed the erasure');
    assert.equal(seq, this.seq + 1, 'seq has a gap or a repeat');
    assert(atMs >= this.atMs, "the session's time went back");
    const isInternal = command.command_id.startsWith('#');
    assert(isInternal || !this.records.has(command.command_id), `${command.command_id} was answered twice`);
    this.records.set(command.command_id, { ...record, hash });
    this.seq += events.length;
    this.atMs = atMs;

    if (events.length === 0) return;
    const [{ type, data }] = events;
    if (type === 'SessionErased') return void (this.status = 'erased');
    if (type === 'SessionStarted') {
      assert.equal(this.status, 'new', 'the session started twice');
      this.joins = new JoinObserver(graphs.get(data.graph_hash)!);
      this.timers = new TimerObserver(this.joins);
    }
    if (type === 'CommandRefused') this.refusals++;
    if (type === 'InputReceived') this.unjudged.add(seq);
    if (type === 'InputJudged') assert(this.unjudged.delete(data.input), 'a message got a second verdict');
    this.joins!.observe(events);
    this.timers!.observe(events, atMs);
    this.status = ENDS[events.at(-1).type] ?? 'active';
  }
}

/** The event store of a simulation. It checks each record as it becomes durable, and shares no code with the runtime. */
export class History extends MemoryEventStore {
  readonly sessions = new Map<string, SessionHistory>();
  /** For each storyline, the versions in the order that they were published. */
  readonly published = new Map<string, number[]>();
  readonly fingerprint = createHash('sha256');
  private readonly graphs = new Map<string, Graph>();

  constructor(private readonly count: (what: string) => void) {
    super();
  }

  session(id: string): SessionHistory {
    if (!this.sessions.has(id)) this.sessions.set(id, new SessionHistory());
    return this.sessions.get(id)!;
  }

  override async append(stream: string, stored: StoredRecord): Promise<boolean> {
    if (!(await super.append(stream, stored))) {
      this.count('conflicts');
      return false;
    }
    this.fingerprint.update(stored.hash);
    const record = JSON.parse(stored.body);
    for (const { type, data } of record.events) {
      this.count(data.kind === 'timeout' ? 'timeouts taken' : type);
      if (type === 'GraphSaved') this.graphs.set(stream.slice('graph-'.length), data.graph);
      if (type === 'VersionPublished') {
        this.published.set(data.key, [...(this.published.get(data.key) ?? []), data.version]);
      }
    }
    try {
      if (stream.startsWith('session-')) this.session(record.command.session_id).add(record, stored.hash, this.graphs);
    } catch (error: any) {
      throw new Error(`${stream}, revision ${stored.revision}: ${error.message}`, { cause: error });
    }
    return true;
  }
}
