import pLimit from 'p-limit';
import type { Hearing, Judge } from '#api';
import type { EventData, RecordVerdict, Verdict } from '#engine';
import type { ReadModel } from '#read-model';
import type { Caller } from '../caller.js';
import type { CommandLoop, Outcome } from '../commands/command-loop.js';
import type { SessionLanes } from '../commands/session-lanes.js';
import type { SessionStream } from '../commands/session-stream.js';
import { faultFields, shuttingDown } from '../faults.js';
import type { Parts } from '../parts.js';
import { nextHearing, verdictId } from './hearing.js';
import { repeat } from './repeat.js';
import { sweep } from './sweep.js';

const MODEL_CALLS_AT_ONCE = 16;
/** Beyond this many sessions, messages wait in the store for the sweep and not in memory. */
const MOST_IN_BACKGROUND = 1_000;
const POLL_MS = 1_000;
const JUDGE: Caller = { name: 'engine/judge', roles: [] };

export type VerdictKind = EventData<'InputJudged'>['verdict'];

/**
 * Takes each session's messages to the judge in order, off the command path. A crash before a verdict is
 * recorded repeats the call to the model; the engine records one verdict for each message.
 */
export class Judging {
  private readonly underWay = new Map<string, Promise<boolean>>();
  private readonly modelCalls = pLimit(MODEL_CALLS_AT_ONCE);

  constructor(
    private readonly parts: Parts,
    private readonly judge: Judge,
    private readonly lanes: SessionLanes,
    private readonly loop: CommandLoop,
    private readonly signal: AbortSignal,
    private readonly report: ((verdict: VerdictKind) => void) | undefined,
  ) {}

  /** Picks up messages that a crash left unjudged: all of them at the start, then those that another process dropped. */
  run(readModel: ReadModel): Promise<void> {
    const { now, log } = this.parts;
    const startedAt = now();
    return repeat('Judging messages', POLL_MS, log, this.signal, () =>
      this.judgeUpTo(readModel, Math.max(startedAt, now() - this.judge.deadlineMs)),
    );
  }

  /** Judges the waiting messages of each session that has one from `untilMs` or before. */
  judgeUpTo(readModel: ReadModel, untilMs: number): Promise<void> {
    return sweep(readModel, 'input', untilMs, this.signal, (sessionId) => this.judgeAll(sessionId));
  }

  judgeSoon(sessionId: string): void {
    if (this.underWay.size >= MOST_IN_BACKGROUND) return;
    this.judgeAll(sessionId).catch((error: unknown) => {
      if (!this.signal.aborted) this.parts.log.warn(faultFields(error), 'A message will be judged later');
    });
  }

  /** Waits for the verdict on a SubmitInput, and adds it to that command's answer. */
  async withVerdict(sessionId: string, received: Outcome, wantsView: boolean): Promise<Outcome> {
    const input = received.events[0]?.seq ?? 0;
    for (;;) {
      const outcome = await this.lanes.run(sessionId, (stream) => this.findVerdict(stream, input, wantsView));
      if (outcome) return { ...received, events: [...received.events, ...outcome.events], session: outcome.session };
      await this.judgeNext(sessionId);
    }
  }

  /** Nothing while the message still waits. A session that ended meanwhile has no verdict, and needs none. */
  private async findVerdict(stream: SessionStream, input: number, wantsView: boolean): Promise<Outcome | undefined> {
    await stream.catchUp();
    const { session } = stream;
    if (session.pendingInputs.some(({ seq }) => seq === input)) return undefined;
    const revision = stream.answered.get(verdictId(input));
    const found = revision === undefined ? undefined : await stream.recordAt(revision);
    if (found) return this.loop.recall(stream, found.record, found.hash, wantsView);
    return { events: [], duplicate: false, session: wantsView ? await this.loop.viewNow(stream) : undefined };
  }

  private async judgeAll(sessionId: string): Promise<void> {
    // A call that was already under way may have looked before the newest message came, so it does not count.
    await this.underWay.get(sessionId);
    while (await this.judgeNext(sessionId));
  }

  /** Judges the session's oldest waiting message, or joins the call that is doing so. False if none waits. */
  private judgeNext(sessionId: string): Promise<boolean> {
    let work = this.underWay.get(sessionId);
    if (!work) {
      work = this.modelCalls(() => this.judgeOldest(sessionId)).finally(() => this.underWay.delete(sessionId));
      this.underWay.set(sessionId, work);
    }
    return work;
  }

  private async judgeOldest(sessionId: string): Promise<boolean> {
    const hearing = await this.lanes.run(sessionId, (stream) => nextHearing(this.parts, stream));
    if (!hearing) return false;
    const verdict = await this.verdictOn(hearing);
    const input = hearing.message.seq;
    const { refusal } = await this.record(sessionId, input, verdict);
    if (refusal?.code === 'limit_exceeded') {
      await this.record(sessionId, input, { ...verdict, outcome: 'failed', reason: refusal.detail, choices: [] });
    }
    return true;
  }

  private async verdictOn(hearing: Hearing): Promise<Verdict> {
    if (hearing.candidates.length === 0) {
      return { model: 'none', outcome: 'judged', reason: 'Nothing was open for the judge to choose.', choices: [] };
    }
    try {
      const verdict = await this.judge.judge(hearing, this.signal);
      if (verdict.outcome === 'failed') this.parts.log.warn({ fault: verdict.reason }, 'The judge gave no verdict');
      return verdict;
    } catch (error) {
      if (this.signal.aborted) throw shuttingDown();
      this.parts.log.error(faultFields(error), 'The judge threw an error');
      return { model: 'none', outcome: 'failed', reason: 'The judge threw an error.', choices: [] };
    }
  }

  private async record(sessionId: string, input: number, verdict: Verdict): Promise<Outcome> {
    const ids = { session_id: sessionId, command_id: verdictId(input) };
    const command: RecordVerdict = { type: 'RecordVerdict', ...ids, input, verdict };
    const outcome = await this.lanes.run(sessionId, (stream) =>
      this.loop.answer(stream, { command, caller: JUDGE, wantsView: false }),
    );
    const [judged] = outcome.events;
    if (judged?.type === 'InputJudged') this.report?.(judged.data.verdict);
    return outcome;
  }
}
