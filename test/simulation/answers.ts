import assert from 'node:assert/strict';
import { isRefusal, refused } from '#api';
import type { Caller, Runtime } from '#runtime';
import type { History, SessionHistory } from './history.js';

const json = JSON.stringify;

/** Sends commands, and holds each answer against what the store really has. */
export class AnswerChecker {
  /** For each stored record, what its earlier answers were. */
  private readonly answered = new WeakMap<object, { wasFresh?: boolean; view?: string }>();

  constructor(
    private readonly history: History,
    private readonly storedRefusals: number,
    private readonly count: (what: string) => void,
  ) {}

  async send(runtime: Runtime, caller: Caller, command): Promise<any> {
    const session = this.history.session(command.session_id);
    const before = {
      seq: session.seq,
      record: session.records.get(command.command_id),
      publishes: this.history.published.get(command.storyline)?.length ?? 0,
    };
    const answer: any = await runtime
      .as(caller)
      .send(command)
      .catch((error) => (isRefusal(error) ? refused(error) : Promise.reject(error)));
    this.count(answer.duplicate ? 'duplicate answers' : (answer.code ?? 'accepted'));
    try {
      this.check(session, before, caller, command, answer);
    } catch (error: any) {
      throw new Error(`${json(command)} got ${answer.code ?? 'accepted'}: ${error.message}`, { cause: error });
    }
    return answer;
  }

  private check(session: SessionHistory, before, caller: Caller, command, answer): void {
    const record = session.records.get(command.command_id);
    if (!answer.duplicate) assert((answer.session?.seq ?? 0) >= before.seq, 'it was decided on stale state');
    if (answer.code === 'command_id_reused') {
      return assert(record && (record.refusal || !isSame(record.command, command)), 'its id was not used before');
    }

    const stored = record?.refusal ?? (record?.events[0].type === 'CommandRefused' ? record.events[0].data : undefined);
    // A refused start is remembered without the engine's words, which may quote its data.
    const isRefusedStart = record?.refusal && record.command.type === 'StartSession';
    const isStored = record && stored?.code === answer.code && (isRefusedStart || stored?.detail === answer.detail);
    if (answer.status === 'refused' && !answer.duplicate && (!isStored || record.refusal || before.record)) {
      const isErased = session.status === 'erased' && ['session_ended', 'session_exists'].includes(answer.code);
      assert(!before.record || isErased, 'its command_id already had an answer');
      return assert(isStored || this.needsNoRecord(session, caller, answer), 'the refusal was not remembered');
    }

    assert(record, 'an acknowledged command is not in the store');
    assert(isStored && (record.refusal || isSame(record.command, command)), 'the store holds another answer');
    if (!this.answered.has(record)) this.answered.set(record, {});
    const earlier = this.answered.get(record)!;
    if (!answer.duplicate) {
      assert(!before.record && !earlier.wasFresh, 'a repeat was not marked as a duplicate');
      earlier.wasFresh = true;
      if (answer.events?.[0].type === 'SessionStarted') this.checkVersion(answer.events[0].data, before.publishes);
    }
    if (answer.events) checkEvents(session, answer.events, record);
    // A SubmitInput that waits for its verdict shows the session after that.
    if (answer.session?.seq !== record.seq + record.events.length - 1 || session.status === 'erased') return;
    assert.equal(json(answer.session), (earlier.view ??= json(answer.session)), 'the view differs from the first');
  }

  private needsNoRecord({ status, refusals }: SessionHistory, { redelivers }: Caller, answer): boolean {
    const hasEnded = status !== 'new' && status !== 'active' && answer.session?.status !== 'active';
    if (hasEnded && ['session_ended', 'session_exists'].includes(answer.code)) return true;
    return !redelivers && (!answer.session || refusals >= this.storedRefusals);
  }

  private checkVersion({ storyline, version }, publishesBefore: number): void {
    const current = this.history.published.get(storyline)!.slice(Math.max(0, publishesBefore - 1));
    assert(current.includes(version), `version ${version} was no longer the one published last`);
  }
}

/** Simulated commands with one id differ at least in their `reason`. */
function isSame(stored, sent): boolean {
  return stored.type === sent.type && stored.reason === sent.reason;
}

/** They are all of the command's own events and then, for a message, all or none of its verdict's. */
function checkEvents({ records }: SessionHistory, events: any[], record): void {
  const sources = events.length > record.events.length ? [record, records.get(`#verdict:${record.seq}`)] : [record];
  const expected = sources.flatMap(({ seq, at, hash, events }) =>
    events.map(({ type, data }, index) => [seq + index, at, hash, type, data]),
  );
  const given = events.map(({ seq, at, hash, type, data }) => [seq, at, hash, type, data]);
  assert.equal(json(given), json(expected), 'the events differ from those in the store');
}
