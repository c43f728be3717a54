import { VISA_GRAPH } from '../support/cases.js';

export const VISA = { key: 'visa', graph: VISA_GRAPH };

/** The events of a whole visa session. */
export const VISA_EVENTS = 13;

export const start = (session_id) => ({ type: 'StartSession', session_id, storyline: 'visa' });
export const enter = (session_id, branch) => ({ type: 'EnterBranch', session_id, branch });

/** The seven commands that take a session to its join. */
export const visaCommands = (session_id) => [
  start(session_id),
  ...['passport', 'bank', 'invite'].flatMap((branch) => [
    enter(session_id, branch),
    { type: 'TakeExit', session_id, node: `${branch[0]}1` },
  ]),
];

/** Each session's seqs, in the order in which they first appear. */
export function firstSeqs(events) {
  const sessions = new Map<string, Set<number>>();
  for (const { session_id, seq } of events) sessions.set(session_id, (sessions.get(session_id) ?? new Set()).add(seq));
  return new Map([...sessions].map(([id, seqs]) => [id, [...seqs]]));
}

export const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);
