import assert from 'node:assert/strict';
import { type Hearing, Unavailable } from '#api';
import type { Limits, Verdict } from '#engine';
import { type EventStore, StoreUnavailable } from '#event-store';
import type { ReadModel } from '#read-model';
import { Runtime } from '#runtime';
import type { Random } from '../support/random-storyline.js';
import type { Link, Scheduler } from './scheduler.js';

export const HOUR_MS = 3_600_000;
export const OPERATOR = { roles: [], unrestricted: true };

export interface Process extends Link {
  runtime: Runtime;
  readModel: ReadModel;
  skewMs: number;
}

interface Surroundings {
  random: Random;
  scheduler: Scheduler;
  store: EventStore;
  readModel: ReadModel;
  limits: Partial<Limits>;
  onStart?: (runtime: Runtime) => void;
}

interface Task {
  work: (process: Process) => Promise<unknown>;
  process: Process;
}

/** Real runtimes on one store and one read model, each with its own clock, and the work that is under way in them. */
export class Cluster {
  nowMs = Date.UTC(2030, 0, 1);
  readonly processes: Process[];
  readonly tasks = new Set<Task>();
  /** The first thing that went wrong, other than a fault that the scheduler made. */
  failure: unknown;

  constructor(
    private readonly around: Surroundings,
    size: number,
  ) {
    this.processes = Array.from({ length: size }, () => this.start());
  }

  /** Does `work` in some process. Like a client, it starts over in another after a fault or a crash. */
  run(work: Task['work']): void {
    const task = { work, process: this.around.random.pick(this.processes) };
    this.tasks.add(task);
    work(task.process).then(
      () => this.tasks.delete(task),
      (error) => {
        if (!this.tasks.delete(task)) return;
        if (error instanceof Unavailable || error instanceof StoreUnavailable) this.retry(work);
        else this.failure ??= error;
      },
    );
  }

  crash(): void {
    const index = this.around.random.below(this.processes.length);
    const dead = this.processes[index];
    this.kill(dead);
    this.processes[index] = this.start();
    for (const task of [...this.tasks]) if (task.process === dead && this.tasks.delete(task)) this.retry(task.work);
  }

  close(): void {
    for (const process of this.processes) this.kill(process);
  }

  private retry(work: Task['work']): void {
    this.around.scheduler.later(() => this.run(work));
  }

  /** Closing never ends, since no call of it returns. It only stops the runtime's own interval. */
  private kill(process: Process): void {
    process.isDead = true;
    void process.runtime.close();
  }

  private start(): Process {
    const { scheduler, store, limits, onStart } = this.around;
    const process = { isDead: false, skewMs: 0 } as Process;
    const complain = (fields: object, message: string) => {
      this.failure ??= new assert.AssertionError({ message: `${message} ${JSON.stringify(fields)}` });
    };
    // A judge never rejects, so its calls are delayed but do not fail.
    const judge = (hearing: Hearing) =>
      new Promise<Verdict>((resolve) => scheduler.later(() => process.isDead || resolve(this.verdictOn(hearing))));
    process.readModel = scheduler.connect(process, this.around.readModel);
    process.runtime = new Runtime(scheduler.connect(process, store), process.readModel, {
      limits,
      now: () => this.nowMs + process.skewMs,
      judge: { deadlineMs: 0, judge },
      log: { info: () => {}, warn: () => {}, error: complain },
    });
    onStart?.(process.runtime);
    return process;
  }

  /** It may say something else each time that it is asked, as a model does. */
  private verdictOn({ candidates }: Hearing): Verdict {
    const { random } = this.around;
    if (random.chance(10)) return { model: 'script', outcome: 'failed', reason: 'No answer.', choices: [] };
    const choices = random
      .some(candidates)
      .map(({ branch, node, visit, exits }) => ({ branch, node, visit, exit: random.pick(exits)?.exit, reason: 'so' }));
    return { model: 'script', outcome: 'judged', reason: 'By the seed.', choices };
  }
}
