import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DEFAULT_LIMITS } from '#engine';
import type { EventStore } from '#event-store';
import { openReadModel, type ReadModel } from '#read-model';
import type { Runtime } from '#runtime';
import { Random } from '../support/random-storyline.js';
import { AnswerChecker } from './answers.js';
import { Cluster, HOUR_MS, OPERATOR, type Process } from './cluster.js';
import { History } from './history.js';
import { checkOutcome } from './outcome.js';
import { Scheduler } from './scheduler.js';
import { Workload } from './workload.js';

/** A longer simulation is many runs, each with the next seed, so that any failure can be repeated in a second. */
export const COMMANDS_IN_A_RUN = 2_000;
/** More steps than this without a new command mean that some work will never end. */
const MOST_STEPS = 200_000;
const NEVER = new AbortController().signal;

export type Counts = Record<string, number>;

/** Changes the real parts from outside, to show that the simulation notices. */
export interface Bug {
  store?: (store: EventStore) => void;
  readModel?: (readModel: ReadModel) => void;
  runtime?: (runtime: Runtime) => void;
}

const project = ({ runtime }: Process) => runtime.services.projector.catchUp();
const fireTimers = ({ runtime }: Process) => runtime.services.timers.fireDue(NEVER);
const finishErasures = ({ runtime }: Process) => runtime.services.erasure.finish();
const judgeMessages = ({ runtime, readModel }: Process) => runtime.services.judging!.judgeUpTo(readModel, Infinity);

/** One run: a few runtimes, their callers and their faults, all drawn from the seed. */
class Run {
  private readonly random: Random;
  private readonly scheduler: Scheduler;
  private readonly history: History;
  private readonly cluster: Cluster;
  private readonly workload: Workload;
  private steps = 0;

  constructor(
    seed: number,
    readModel: ReadModel,
    private readonly count: (what: string) => void,
    bug: Bug,
  ) {
    const random = (this.random = new Random(seed));
    const scheduler = (this.scheduler = new Scheduler(random, count));
    const history = (this.history = new History(count));
    const tight = { storedRefusals: 3, sessionEvents: 60, appendBytes: 900, pendingInputs: 2 };
    const limits = { ...DEFAULT_LIMITS, commandEvents: 200, ...(random.chance(25) && tight) };
    bug.store?.(history);
    const around = { random, scheduler, store: history, readModel, limits, onStart: bug.runtime };
    this.cluster = new Cluster(around, 2 + random.below(3));
    const checker = new AnswerChecker(history, limits.storedRefusals, count);
    this.workload = new Workload(random, this.cluster, history, checker, random.pick([3, 8, 20]));
  }

  /** Gives a hash of all that was stored, and of how many steps that took. */
  async play(commands: number): Promise<string> {
    try {
      await this.storm(commands);
      await this.heal();
      return this.history.fingerprint.update(String(this.steps)).digest('hex');
    } finally {
      this.cluster.close();
    }
  }

  private async storm(commands: number): Promise<void> {
    const { random, cluster, workload } = this;
    const tasksAtOnce = random.pick([2, 4, 8]);
    const stepsPerCrash = random.pick([150, 600, 3_000]);
    const actions = this.actions();
    this.scheduler.faultsPerMille = random.pick([2, 10, 30]);
    workload.publishAll();
    for (let lastStart = 0; workload.commands < commands;) {
      if (random.below(stepsPerCrash) === 0) {
        this.count('crashes');
        cluster.crash();
      }
      if (cluster.tasks.size < tasksAtOnce && random.chance(50)) {
        random.pick(actions)();
        lastStart = this.steps;
      } else await this.step(lastStart);
    }
  }

  /** Each action as many times as its weight. */
  private actions(): (() => void)[] {
    const { random, cluster, workload } = this;
    const jump = (): void => {
      this.count('clock jumps');
      random.pick(cluster.processes).skewMs = random.below(4 * HOUR_MS) - 2 * HOUR_MS;
    };
    const rebuild = (): void => {
      this.count('rebuilds');
      cluster.run(({ runtime }) => runtime.as(OPERATOR).rebuild());
    };
    const weighted: [number, () => void][] = [
      [2_000, () => workload.command()],
      [80, () => workload.redeliver()],
      [80, () => workload.read()],
      [10, () => cluster.run(project)],
      [60, () => cluster.run((process) => project(process).then(() => fireTimers(process)))],
      [30, () => cluster.run(fireTimers)],
      [120, () => (cluster.nowMs += random.below(HOUR_MS))],
      [15, jump],
      [10, () => cluster.run(judgeMessages)],
      [10, () => workload.publish()],
      [6, () => workload.verify()],
      [4, () => workload.erase()],
      [2, () => cluster.run(finishErasures)],
      [4, rebuild],
    ];
    return weighted.flatMap(([weight, action]) => Array(weight).fill(action));
  }

  /** With no more faults, the background work must finish all that the crashes left. */
  private async heal(): Promise<void> {
    const { cluster, history } = this;
    this.scheduler.faultsPerMille = 0;
    await this.drain();
    cluster.nowMs += 3 * HOUR_MS;
    for (const process of cluster.processes) process.skewMs = 0;
    for (const work of [finishErasures, project, judgeMessages, project, fireTimers, project]) {
      cluster.run(work);
      await this.drain();
    }
    cluster.run(({ runtime }) => checkOutcome(runtime.as(OPERATOR), history, cluster.nowMs));
    await this.drain();
  }

  private async drain(): Promise<void> {
    const from = this.steps;
    while (await this.step(from));
  }

  private async step(lastStart: number): Promise<boolean> {
    const hasMoved = await this.scheduler.step();
    if (this.cluster.failure) throw this.cluster.failure;
    assert(hasMoved || this.cluster.tasks.size === 0, 'some work waits for nothing');
    assert(++this.steps - lastStart < MOST_STEPS, 'some work never ends');
    return hasMoved;
  }
}

/** Plays one run and adds what happened in it to `counts`. It gives the run's fingerprint, or throws with its seed. */
export async function simulate(seed: number, commands: number, counts: Counts = {}, bug: Bug = {}): Promise<string> {
  const dataDir = await mkdtemp(join(tmpdir(), 'storylines-simulation-'));
  const readModel = await openReadModel({ dataDir });
  // It changes no row, and its thread would let real time into the run.
  readModel.scrub = async () => {};
  bug.readModel?.(readModel);
  try {
    return await new Run(seed, readModel, (what) => (counts[what] = (counts[what] ?? 0) + 1), bug).play(commands);
  } catch (error: any) {
    const again = `npm run simulate -- --seed ${seed} --commands ${commands}`;
    throw new Error(`Seed ${seed}: ${error.message}\nRepeat it with: ${again}`, { cause: error });
  } finally {
    await readModel.close();
    await rm(dataDir, { recursive: true });
  }
}
