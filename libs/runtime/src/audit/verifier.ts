import type { Verification } from '#api';
import {
  BrokenHistory,
  type CompiledGraph,
  type EventData,
  type Limits,
  newSession,
  quote,
  type Session,
} from '#engine';
import { chainHash, NO_HASH, openRecord, type StoredRecord, StoreUnavailable, UnreadableStore } from '#event-store';
import { applyRecord, type SessionRecord } from '../records.js';
import { isoTime } from '../time.js';
import { redecide } from './redecide.js';

type Problem = Verification['problems'][number];

/** The graph that a session says it ran on, or what is wrong with it. */
export type GraphSource = (start: EventData<'SessionStarted'>) => Promise<CompiledGraph | string>;

/** An erasure is not decided again, so its record may hold nothing else. Times are compared as text. */
function isWellFormed({ at, seq, command, events }: SessionRecord): boolean {
  if (isoTime(Date.parse(at)) !== at) return false;
  const [first] = events;
  if (first?.type !== 'SessionErased') return command.type !== 'EraseSession';
  return command.type === 'EraseSession' && events.length === 1 && seq === first.data.last_seq + 1;
}

/**
 * Checks one session's records, in order. After the first bad record it reports no more, since all that follows
 * rests on it.
 */
export class Verifier {
  readonly session: Session;
  private readonly problems: Problem[] = [];
  private readonly commandIds = new Set<string>();
  private last = { revision: 0, hash: NO_HASH, at: '' };
  private head = { seq: 0, hash: NO_HASH };
  private graph: CompiledGraph | undefined;
  private receipt: { seq: number; hash: string; found?: string } | undefined;

  /** @param expect A receipt, SEQ:HASH. */
  constructor(
    sessionId: string,
    private readonly graphOf: GraphSource,
    private readonly limits: Limits,
    expect?: string,
  ) {
    this.session = newSession(sessionId);
    const [seq, hash] = expect?.split(':') ?? [];
    if (hash) this.receipt = { seq: Number(seq), hash };
  }

  get isSound(): boolean {
    return this.problems.length === 0;
  }

  report(code: string, seq: number | null, message: string): void {
    this.problems.push({ code, seq, message });
  }

  async add(stored: StoredRecord): Promise<void> {
    const { isSound } = this;
    const seq = this.head.seq + 1;
    try {
      const record = openRecord<SessionRecord>(stored);
      if (!isWellFormed(record)) throw new BrokenHistory('A record is malformed.');
      this.note(record, stored.hash);
      if (isSound) await this.check(stored, record, seq);
      this.last = { revision: stored.revision, hash: stored.hash, at: record.at };
    } catch (error) {
      if (error instanceof StoreUnavailable || error instanceof UnreadableStore) throw error;
      if (isSound) this.report('record_unreadable', seq, `Record ${stored.revision} is not one that the engine wrote.`);
    }
  }

  finish(): Verification {
    const { receipt, head, session } = this;
    const erased = session.status === 'erased';
    if (receipt?.found === undefined) {
      const end = erased
        ? 'The session was erased, and only its last hash is kept'
        : `The history ends at seq ${head.seq}`;
      if (receipt) this.report('receipt_missing', receipt.seq, `${end}, so it does not hold the receipt's event.`);
    } else if (receipt.found !== receipt.hash) {
      this.report(
        'receipt_mismatch',
        receipt.seq,
        "This event's hash is not the receipt's: it or an earlier one changed.",
      );
    }
    return { session_id: session.id, ok: this.isSound, ...head, ...(erased && { erased }), problems: this.problems };
  }

  private note({ seq, events }: SessionRecord, hash: string): void {
    const [first] = events;
    if (!first) return;
    this.head = { seq: seq + events.length - 1, hash };
    const { receipt } = this;
    if (!receipt) return;
    if (receipt.seq >= seq && receipt.seq <= this.head.seq) receipt.found = hash;
    if (first.type === 'SessionErased' && first.data.last_seq === receipt.seq) receipt.found = first.data.last_hash;
  }

  private async check(stored: StoredRecord, record: SessionRecord, seq: number): Promise<void> {
    const [first] = record.events;
    const isTombstone = first?.type === 'SessionErased';
    if (!isTombstone && (stored.revision !== this.last.revision + 1 || record.seq !== seq)) {
      return this.report(
        'sequence_broken',
        seq,
        `Seq ${seq} is missing or out of place: seq ${record.seq} stands there.`,
      );
    }
    const { session_id, command_id } = record.command;
    if (session_id !== this.session.id) {
      return this.report('wrong_session', seq, `This record belongs to session ${quote(session_id)}.`);
    }
    if (isTombstone) return this.checkTombstone(stored, record, first.data);
    if (this.commandIds.has(command_id) && !command_id.startsWith('#')) {
      this.report('command_repeated', seq, `The command_id ${quote(command_id)} has a second answer here.`);
    } else if (record.at < this.last.at) {
      this.report('time_reversed', seq, `This record's time, ${record.at}, is before that of the one before it.`);
    } else if (first) {
      await this.checkDecision(record, seq);
    }
    this.commandIds.add(command_id);
    // The decision can name the very event that was changed; the hash names only its record.
    this.checkHash(this.last.hash, stored, this.problems[0]?.seq ?? seq);
  }

  private async checkDecision(record: SessionRecord, seq: number): Promise<void> {
    const [first] = record.events;
    if (!this.graph && first?.type === 'SessionStarted') {
      const graph = await this.graphOf(first.data);
      if (typeof graph === 'string') return this.report('graph_mismatch', seq, graph);
      this.graph = graph;
    }
    const difference = this.graph
      ? redecide(this.graph, this.session, record, this.limits)
      : { seq, message: 'The history does not begin with SessionStarted.' };
    if (difference) return this.report('decision_mismatch', difference.seq, difference.message);
    if (record.storyline === this.session.storyline) return;
    this.report('wrong_session', seq, "This record names another storyline than the session's first event does.");
  }

  private checkTombstone(stored: StoredRecord, record: SessionRecord, erased: EventData<'SessionErased'>): void {
    if (this.last.revision > 0) {
      this.report(
        'erasure_incomplete',
        record.seq,
        'Records from before the erasure are still stored. Erase it again.',
      );
    }
    this.checkHash(erased.last_hash, stored, record.seq);
    applyRecord(this.session, record);
  }

  private checkHash(previousHash: string, { body, hash }: StoredRecord, seq: number): void {
    if (chainHash(previousHash, body) === hash) return;
    this.report('hash_mismatch', seq, "The record's hash does not follow from its content and the hash before it.");
  }
}
