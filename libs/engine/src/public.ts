// `storylines/engine`. The runtime hands the engine only what it has already checked; here each call checks its own.

import { compile as compileValid, type CompiledGraph } from './compile.js';
import { decide as decideParsed, type DecidedCommand, type Decision } from './decide/decide.js';
import type { Circumstances } from './decide/draft.js';
import { toMermaid as draw } from './diagram.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import { Refusal } from './refusal.js';
import { type CommandInput, CommandSchema, type FireTimer } from './schema/command.js';
import { parse } from './schema/parse.js';
import type { Report } from './schema/report.js';
import { type GraphInput, GraphSchema } from './schema/storyline.js';
import type { Session } from './session/state.js';
import { timerCommand, waitingTimers } from './session/timers.js';
import { validate as validateParsed } from './validator/index.js';

export type { EngineEvent, EventData, EventType } from './schema/event.js';
export type { Finding } from './schema/report.js';
export type { StorylineInput } from './schema/storyline.js';
export type { View } from './schema/view.js';
export type { RefusalCode } from './refusal.js';
export type { CommandInput, CompiledGraph, Decision, FireTimer, GraphInput, Limits, Report, Session };
export { evolve } from './session/evolve.js';
export { newSession } from './session/state.js';
export { view } from './view.js';
export { DEFAULT_LIMITS, Refusal };

/** Only the time is needed: no roles, the default limits and version 1 are assumed. */
export type Given = Pick<Circumstances, 'at'> & Partial<Pick<Circumstances, 'roles' | 'limits' | 'start'>>;

const UNVERSIONED = { version: 1, graph_hash: '', agent_name: '' };

/** It throws `invalid_request` for what is not a graph at all, such as one with a misspelt field. */
export function validate(graph: GraphInput, limits: Limits = DEFAULT_LIMITS): Report {
  return validateParsed(parse(GraphSchema, graph), limits);
}

/** It throws `storyline_invalid` for a graph with errors, since the promise about joins would not hold. */
export function compile(graph: GraphInput, limits: Limits = DEFAULT_LIMITS): CompiledGraph {
  const parsed = parse(GraphSchema, graph);
  const validation = validateParsed(parsed, limits);
  const [first] = validation.errors;
  if (first) throw new Refusal('storyline_invalid', `${first.message} ${first.hint}`, { validation });
  return compileValid(parsed);
}

export function toMermaid(graph: GraphInput): string {
  return draw(parse(GraphSchema, graph));
}

/** Leaves the session as it was: apply the events with `evolve`. It throws `invalid_request` for a malformed command. */
export function decide(
  graph: CompiledGraph,
  session: Session,
  command: CommandInput | FireTimer,
  { at, roles = [], limits = DEFAULT_LIMITS, start = UNVERSIONED }: Given,
): Decision {
  if (!Number.isFinite(at)) throw new Refusal('invalid_request', 'at must be a time in ms, such as Date.now().');
  const parsed = command.type === 'FireTimer' ? command : (parse(CommandSchema, command) as DecidedCommand);
  return decideParsed(graph, session, parsed, { at, roles, limits, start, hasJudge: false });
}

/** The timeout that comes due first, with the command that takes it. */
export function nextTimer(graph: CompiledGraph, session: Session): { dueAt: number; command: FireTimer } | undefined {
  const [timer] = waitingTimers(graph, session);
  return timer && { dueAt: timer.dueAt, command: timerCommand(session, timer) };
}
