import {
  canonicalJson,
  type CompiledGraph,
  type DecidedCommand,
  DEFAULT_LIMITS,
  type EngineEvent,
  execute,
  type Limits,
  Refusal,
  type Session,
} from '#engine';
import type { SessionRecord } from '../records.js';

/** These follow from the operator's settings at the time, which are not recorded. A refusal changes nothing. */
const BY_SETTINGS = ['limit_exceeded', 'judge_not_configured'];

const NO_LIMITS = Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, Infinity])) as unknown as Limits;

/** A refusal's wording may change from one release to the next. */
function comparable(event: EngineEvent | undefined): unknown {
  return event?.type === 'CommandRefused' ? { ...event, data: { ...event.data, detail: '' } } : event;
}

/** A verdict's record as if the judge had not made the choices that met a limit, which moved nothing. */
function withoutLimitedChoices(record: SessionRecord): SessionRecord {
  const { command, events } = record;
  const [first] = events;
  if (command.type !== 'RecordVerdict' || first?.type !== 'InputJudged') return record;
  const isKept = (_: unknown, index: number): boolean => first.data.choices[index]?.refused !== 'limit_exceeded';
  return {
    ...record,
    command: { ...command, verdict: { ...command.verdict, choices: command.verdict.choices.filter(isKept) } },
    events: events.with(0, { ...first, data: { ...first.data, choices: first.data.choices.filter(isKept) } }),
  };
}

/** Decides a stored command again and applies it. Returns the first event that differs from the stored ones. */
export function redecide(
  graph: CompiledGraph,
  session: Session,
  stored: SessionRecord,
  limits: Limits,
): { seq: number; message: string } | undefined {
  const record = withoutLimitedChoices(stored);
  const [first] = record.events;
  const isBySettings = first?.type === 'CommandRefused' && BY_SETTINGS.includes(first.data.code);
  const before = session.seq;
  const { events, refusal } = execute(graph, session, record.command as DecidedCommand, {
    at: Date.parse(record.at),
    roles: record.roles ?? [],
    // What was accepted was within the limits of its day. Only a loop of rules still needs a bound.
    limits: { ...NO_LIMITS, commandEvents: Math.max(limits.commandEvents, record.events.length) },
    hasJudge: true,
    start: first?.type === 'SessionStarted' ? first.data : undefined,
    overruled: isBySettings ? new Refusal(first.data.code, first.data.detail) : undefined,
  });
  if (JSON.stringify(events) === JSON.stringify(record.events)) return undefined;

  for (let index = 0; index < Math.max(events.length, record.events.length); index++) {
    const [found, decided] = [record.events[index], events[index]];
    if (canonicalJson(comparable(found)) === canonicalJson(comparable(decided))) continue;
    let instead = decided?.type === found?.type ? 'it with other data' : (decided?.type ?? 'nothing more');
    if (refusal && found?.type !== 'CommandRefused') instead = `to refuse it (${refusal.code})`;
    const message = `The history has ${found?.type ?? 'nothing more'} for a ${record.command.type}, and the engine decides ${instead}.`;
    return { seq: before + index + 1, message };
  }
  return undefined;
}
