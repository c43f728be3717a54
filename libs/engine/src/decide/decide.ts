import type { CompiledGraph } from '../compile.js';
import { Refusal } from '../refusal.js';
import type { Command, EraseSession } from '../schema/command.js';
import type { EngineEvent, EventData } from '../schema/event.js';
import type { Session } from '../session/state.js';
import { quote } from '../wording.js';
import { onCancelSession, onEnterBranch, onReopenBranch, onStartSession, onTakeExit } from './commands.js';
import { changeData } from './data.js';
import { type Circumstances, Draft } from './draft.js';
import { onRecordVerdict, onSubmitInput } from './input.js';
import { settle } from './settle.js';
import { onFireTimer } from './timeout.js';

export type DecidedCommand = Exclude<Command, EraseSession>;

export interface Decision {
  /** What to append: on a refusal, its CommandRefused if that is to be stored. None for a timer that does nothing. */
  events: EngineEvent[];
  refusal?: Refusal;
}

export interface Execution extends Decision {
  /** Takes the events back, as when their append met a conflict. */
  undo(): void;
}

export function sessionNotFound(id: string): Refusal {
  return new Refusal(
    'session_not_found',
    `There is no session ${quote(id)}. Check the id, or send StartSession first.`,
  );
}

/** The refusals that need no graph. */
export function refusalByStatus({ id, status }: Session, command: Pick<Command, 'type'>): Refusal | undefined {
  if (command.type === 'StartSession') {
    if (status === 'new') return undefined;
    return new Refusal('session_exists', `Session ${quote(id)} exists and is ${status}. Choose another session_id.`);
  }
  if (status === 'active') return undefined;
  if (status === 'new') return sessionNotFound(id);
  return new Refusal('session_ended', `Session ${quote(id)} is ${status} and takes no commands. Start a new one.`);
}

function handle(draft: Draft, command: DecidedCommand, given: Circumstances): void {
  switch (command.type) {
    case 'StartSession':
      return onStartSession(draft, command, given);
    case 'EnterBranch':
      return onEnterBranch(draft, command);
    case 'TakeExit':
      return onTakeExit(draft, command, given);
    case 'SetData':
      return changeData(draft, command.data, given.roles);
    case 'ReopenBranch':
      return onReopenBranch(draft, command);
    case 'SubmitInput':
      return onSubmitInput(draft, command, given);
    case 'CancelSession':
      return onCancelSession(draft, command);
    case 'FireTimer':
      return onFireTimer(draft, command);
    case 'RecordVerdict':
      return onRecordVerdict(draft, command);
  }
}

function noteRefusal(draft: Draft, command: DecidedCommand, refusal: Refusal): void {
  const { session, limits } = draft;
  // A refused timer is always stored, since that is what stops it from firing again at once.
  const hasRoom = session.refusals < limits.storedRefusals || command.type === 'FireTimer';
  if (session.status === 'active' && hasRoom) {
    const data: EventData<'CommandRefused'> = { command: command.type, code: refusal.code, detail: refusal.detail };
    if ('node' in command) data.node = command.node;
    if ('exit' in command && command.exit !== undefined) data.exit = command.exit;
    if ('branch' in command && command.branch !== undefined) data.branch = command.branch;
    draft.emitPastLimits({ type: 'CommandRefused', data });
  }
}

function attempt(draft: Draft, command: DecidedCommand, given: Circumstances): Refusal | undefined {
  return draft.attempt(() => {
    handle(draft, command, given);
    if (draft.events.length > 0 && command.type !== 'RecordVerdict') settle(draft);
  });
}

/** `decide` and `evolve` in one pass, for a caller that owns the session. */
export function execute(
  graph: CompiledGraph,
  session: Session,
  command: DecidedCommand,
  given: Circumstances,
): Execution {
  const draft = new Draft(graph, session, given);
  const refusal = refusalByStatus(session, command) ?? given.overruled ?? attempt(draft, command, given);
  if (refusal) noteRefusal(draft, command, refusal);
  return { events: draft.events, refusal, undo: () => draft.journal.undo() };
}

/** Decides a command. The session is left as it was; apply the events with `evolve`. */
export function decide(
  graph: CompiledGraph,
  session: Session,
  command: DecidedCommand,
  given: Circumstances,
): Decision {
  const execution = execute(graph, session, command, given);
  execution.undo();
  return { events: execution.events, refusal: execution.refusal };
}
