import { expect } from '@jest/globals';
import { candidatesFor, type Circumstances, DEFAULT_LIMITS, timerCommand, validate, waitingTimers } from '#engine';
import { addDuration, parseDuration } from '../../libs/engine/src/graph/duration.js';
import { brief } from './cases.js';
import { EngineSession } from './engine.js';

export const start = (data?: object) => ({ type: 'StartSession', data });
export const enter = (branch: string) => ({ type: 'EnterBranch', branch });
export const reopen = (branch: string) => ({ type: 'ReopenBranch', branch });
export const setData = (data: object) => ({ type: 'SetData', data });
export const take = (node: string, more: object = {}) => ({ type: 'TakeExit', node, ...more });

/** A session on a valid graph, for tests that read as given, when, then. */
export class Story extends EngineSession {
  constructor(graph: any, defaults: Partial<Circumstances> = {}) {
    expect(validate(graph).errors).toEqual([]);
    super(graph, defaults);
  }

  /** Commands that must all be accepted. */
  given(...commands: object[]) {
    for (const command of commands) expect(this.send(command).detail).toBeUndefined();
    return this;
  }

  /** The events, in brief, or the code of the refusal. It takes a caller's command or a timer's. */
  when(command: any, ...roles: string[]) {
    const { events, code } = command.type === 'FireTimer' ? this.execute(command) : this.send(command, { roles });
    return code ?? events.map(brief);
  }

  /** The commands of the timers that wait, soonest first. */
  timers() {
    return waitingTimers(this.graph, this.session).map((timer) => timerCommand(this.session, timer));
  }

  /** Moves the clock and fires nothing. */
  later(duration: string) {
    this.now = addDuration(this.now, parseDuration(duration)!);
    return this;
  }

  /** Moves the clock, and fires what is then due as the runtime does. */
  wait(duration: string) {
    this.later(duration);
    const events: any[] = [];
    for (let next; (next = waitingTimers(this.graph, this.session)[0]) && next.dueAt <= this.now;) {
      events.push(...this.execute(timerCommand(this.session, next)).events);
    }
    return events;
  }

  /** The view's steps, as `node` or `branch:node`. */
  steps() {
    return this.view().steps.map(({ branch, node }) => (branch === null ? node : `${branch}:${node}`));
  }

  /** Sends a person's message, and gives it as it waits for the judge. */
  say(branch?: string, ...roles: string[]) {
    expect(this.when({ type: 'SubmitInput', text: 'Here it is.', branch }, ...roles)).toEqual(['InputReceived']);
    return this.session.pendingInputs.at(-1)!;
  }

  candidates(input: any) {
    return candidatesFor(this.graph, this.session, input, { at: this.now, limits: DEFAULT_LIMITS });
  }

  /** Records a verdict. `refused` has, for each choice, why the engine did not act on it. */
  judge(input: { seq: number }, choices: object[], { outcome = 'judged', roles = [] as string[] } = {}) {
    const verdict = { model: 'm', outcome, reason: '', choices: choices.map((choice) => ({ reason: '', ...choice })) };
    const { events } = this.execute({ type: 'RecordVerdict', input: input.seq, verdict }, { roles });
    const judged: any = events[0]?.data;
    return {
      events: events.map(brief),
      verdict: judged?.verdict,
      refused: judged?.choices.map((choice) => choice.refused),
    };
  }
}
