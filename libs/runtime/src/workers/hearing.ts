import type { Hearing, Message } from '#api';
import { candidatesFor } from '#engine';
import type { SessionStream } from '../commands/session-stream.js';
import type { Parts } from '../parts.js';

const EARLIER_MESSAGES = 30;

export function verdictId(input: number): string {
  return `#verdict:${input}`;
}

/** What to put to the judge for the session's oldest waiting message, if one waits. */
export async function nextHearing(parts: Parts, stream: SessionStream): Promise<Hearing | undefined> {
  await stream.catchUp();
  const { session } = stream;
  const [input] = session.pendingInputs;
  const graph = await parts.graphs.of(session);
  if (!input || !graph) return undefined;

  const places = stream.messages.filter(({ seq }) => seq <= input.seq).slice(-EARLIER_MESSAGES - 1);
  const records = await Promise.all(places.map(({ revision }) => stream.recordAt(revision)));
  const messages: Message[] = [];
  let judgedAt = 0;
  for (const [index, { seq, revision }] of places.entries()) {
    const record = records[index]?.record;
    // Only an erasure takes a message away, and it leaves none waiting.
    if (record?.command.type !== 'SubmitInput') return void (await stream.catchUpAfterMiss());
    const { text, branch } = record.command;
    const last = messages.at(-1);
    // The same words again before any verdict are a resending, as after a time-out. One "yes" must not clear two steps.
    const isResent = revision < judgedAt && last?.text === text && last.branch === branch;
    if (!isResent) messages.push({ seq, at: record.at, text, branch });
    judgedAt = stream.answered.get(verdictId(seq)) ?? Infinity;
  }
  const said = messages.pop();
  if (!said) return undefined;
  const given = { at: Math.max(parts.now(), stream.at), limits: parts.limits };
  const candidates = candidatesFor(graph, session, input, given).filter((it) => said.seq > it.evidence_after);
  return { message: { ...said, seq: input.seq }, earlier: messages, candidates };
}
