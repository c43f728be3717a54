import { hash } from 'node:crypto';
import {
  bytesOver,
  canonicalJson,
  type Circumstances,
  type CompiledGraph,
  type DecidedCommand,
  execute,
  type Execution,
  quote,
  Refusal,
  refusalByStatus,
  type RefusalCode,
  type SessionEvent,
  sessionNotFound,
  view,
  type View,
} from '#engine';
import { FORMAT_VERSION, sealRecord, type StoredRecord } from '#event-store';
import { replay } from '../audit/replay.js';
import type { Catalog } from '../authoring/catalog.js';
import { type Caller, sees } from '../caller.js';
import type { Parts } from '../parts.js';
import { eventsOf, type SessionRecord } from '../records.js';
import { isoTime } from '../time.js';
import type { SessionStream } from './session-stream.js';

interface Request {
  command: DecidedCommand;
  caller: Caller;
  wantsView: boolean;
  traceparent?: string;
}

export interface Outcome {
  events: SessionEvent[];
  refusal?: { code: RefusalCode; detail: string };
  duplicate: boolean;
  session?: View;
}

/** A decision, applied to the session but not yet durable. */
interface Proposal {
  execution: Execution;
  graph: CompiledGraph | undefined;
  at: number;
}

/** Stored in place of the engine's own words on a refused start, which may quote its data. */
const START_REFUSED =
  'This StartSession was refused before, and its first answer said why. Send it with a new command_id to try again.';

function digest(command: DecidedCommand): string {
  return hash('sha256', canonicalJson(command));
}

function refusing(refusal: Refusal): Execution {
  return { events: [], refusal, undo: () => undefined };
}

/** Load, decide, append at the expected revision; on a conflict, load and decide again. */
export class CommandLoop {
  constructor(
    private readonly parts: Parts,
    private readonly catalog: Catalog,
    private readonly hasJudge: boolean,
  ) {}

  /** The caller holds the session's lane. */
  async answer(stream: SessionStream, request: Request): Promise<Outcome> {
    // A start is nearly always of a new stream, and its append finds out if it is not.
    let isCurrent = stream.revision === 0 && request.command.type !== 'StartSession';
    if (isCurrent) await stream.catchUp();
    for (; ; isCurrent = true) {
      const { revision } = stream;
      const outcome = await this.attempt(stream, request);
      if (!outcome) {
        await stream.catchUpAfterMiss();
        continue;
      }
      // An answer that appended nothing has had no revision check, so the stream's head is checked instead.
      if (stream.revision > revision || isCurrent || !(await stream.catchUp())) return outcome;
    }
  }

  /** The answer that a record holds, with the session as it was then. */
  async recall(stream: SessionStream, record: SessionRecord, hash: string, wantsView: boolean): Promise<Outcome> {
    const events = eventsOf(record, hash);
    const [first] = record.events;
    const refusal = first?.type === 'CommandRefused' ? first.data : (record.refusal as Outcome['refusal']);
    const seq = record.seq + events.length - 1;
    const outcome: Outcome = { events, refusal, duplicate: true };
    if (!wantsView || seq === 0) return outcome;
    const { session } = stream;
    outcome.session =
      seq === session.seq
        ? view(await this.parts.graphs.of(session), session, Date.parse(record.at))
        : await replay(this.parts, session.id, { seq });
    return outcome;
  }

  /** Nothing before the session has started. */
  async viewNow({ session, at }: SessionStream): Promise<View | undefined> {
    const { graphs, now } = this.parts;
    return session.status === 'new' ? undefined : view(await graphs.of(session), session, Math.max(now(), at));
  }

  /** Nothing if the stream has moved on. */
  private async attempt(stream: SessionStream, request: Request): Promise<Outcome | undefined> {
    const { command, caller } = request;
    const { session } = stream;
    if (session.status !== 'new' && !sees(caller, session.agentName)) {
      const taken = new Refusal('session_exists', `The session_id ${quote(session.id)} is taken. Choose another.`);
      const refusal = command.type === 'StartSession' ? taken : sessionNotFound(session.id);
      return { events: [], refusal, duplicate: false };
    }
    // The session's state shows whether an internal command is still to be done.
    const answeredAt = command.command_id.startsWith('#') ? undefined : stream.answered.get(command.command_id);
    if (answeredAt !== undefined) return this.answerAgain(stream, answeredAt, request);

    const seq = session.seq + 1;
    let proposal = await this.propose(stream, request);
    let record = this.recordOf(stream, seq, request, proposal);
    let stored = record && sealRecord(stream, record);
    const tooLarge = stored && this.sizeRefusal(stored, command);
    if (tooLarge) {
      proposal.execution.undo();
      proposal = await this.propose(stream, request, tooLarge);
      record = this.recordOf(stream, seq, request, proposal);
      stored = record && sealRecord(stream, record);
    }

    const { execution, graph, at } = proposal;
    const outcome: Outcome = { events: [], refusal: execution.refusal, duplicate: false };
    if (record && stored) {
      if (!(await this.parts.store.append(stream.name, stored))) return void execution.undo();
      stream.advance(stored, record, at);
      outcome.events = eventsOf(record, stored.hash);
    }
    if (request.wantsView && session.status !== 'new') outcome.session = view(graph, session, at);
    return outcome;
  }

  private async answerAgain(stream: SessionStream, revision: number, request: Request): Promise<Outcome | undefined> {
    const found = await stream.recordAt(revision);
    if (!found) return undefined;
    const { record, hash } = found;
    const { command, wantsView } = request;
    if (digest(command) === (record.refusal?.digest ?? digest(record.command as DecidedCommand))) {
      return this.recall(stream, record, hash, wantsView);
    }
    const detail =
      `The command_id ${quote(command.command_id)} was used in this session for a different ${record.command.type}. ` +
      'Send that command unchanged to get its answer, or give this one a new command_id.';
    const session = wantsView ? await this.viewNow(stream) : undefined;
    return { events: [], refusal: { code: 'command_id_reused', detail }, duplicate: false, session };
  }

  private async propose(stream: SessionStream, { command, caller }: Request, overruled?: Refusal): Promise<Proposal> {
    const { session } = stream;
    const { graphs, limits, now } = this.parts;
    let start: Circumstances['start'];
    let refusal = refusalByStatus(session, command);
    if (!refusal && command.type === 'StartSession') {
      try {
        start = await this.catalog.published(command.storyline, caller);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusal = error as Refusal;
      }
    }
    const graph = await (start ? graphs.compiled(start.graph_hash) : graphs.of(session));
    // A session's time never goes back, even if the clock does.
    const at = Math.max(now(), stream.at);
    const given = { at, roles: caller.roles, limits, hasJudge: this.hasJudge, start, overruled };
    const execution = graph
      ? execute(graph, session, command, given)
      : refusing(refusal ?? sessionNotFound(session.id));
    return { execution, graph, at };
  }

  private recordOf(
    { session }: SessionStream,
    seq: number,
    { command, caller, traceparent }: Request,
    { execution: { events, refusal }, graph, at }: Proposal,
  ): SessionRecord | undefined {
    const record: SessionRecord = {
      v: FORMAT_VERSION,
      at: isoTime(at),
      seq,
      storyline: session.storyline || undefined,
      actor: caller.name,
      roles: caller.roles.length > 0 ? caller.roles : undefined,
      traceparent,
      command,
      refusal: undefined,
      events,
    };
    if (events.length > 0) return record;
    // Once a session has ended, its refusals cannot change.
    const couldChange = session.status === 'new' || session.status === 'active';
    if (!refusal || !caller.redelivers || !couldChange) return undefined;
    // The command's content is not kept: with no session, erasing its subject would not find it.
    const { type, session_id, command_id } = command;
    record.command = { type, session_id, command_id } as DecidedCommand;
    const detail = graph && session.status === 'new' ? START_REFUSED : refusal.detail;
    record.refusal = { code: refusal.code, detail, digest: digest(command) };
    return record;
  }

  private sizeRefusal({ body }: StoredRecord, { type }: DecidedCommand): Refusal | undefined {
    const { appendBytes } = this.parts.limits;
    const bytes = type === 'CancelSession' ? undefined : bytesOver(body, appendBytes);
    if (!bytes) return undefined;
    return new Refusal(
      'limit_exceeded',
      `This command would append ${bytes} bytes, and the limit is ${appendBytes}. Send less data or fewer items.`,
    );
  }
}
