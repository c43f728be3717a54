// The load generator, the same for Storylines and for every peer.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { monotonicMs, quantile, times } from './numbers.js';
import { cpuMs, descendants, folderBytes, peakMb, until } from './processes.js';
import { CONCURRENT_SESSIONS, sessionSteps, VISA_COMMANDS } from './workload.js';

const WARM_UP_SHARE = 0.5;
const ONE_SESSION_SHARE = 0.25;
const LAG_SAMPLE_MS = 10;

/**
 * @typedef {object} Target
 * @property {(id: string, step: import('./workload.js').Step) => Promise<unknown>} send Resolves on the acknowledgement.
 * @property {(id: string) => Promise<boolean>} hasEnded Reads the stored state. Not timed.
 * @property {(id: string) => Promise<unknown>} [finish] Awaits a session's end, where an acknowledgement means "queued".
 * @property {() => Promise<number>} [lagMs] How far its projector is behind.
 * @property {boolean} [inProcess] Its CPU time and memory then include the generator's.
 * @property {string} [folder] Where its data grows.
 * @property {boolean} [hasDatabase] Sums of resident memory would count PostgreSQL's shared pages many times.
 */

/** Calls `work` for each item, a number of them at once. */
export async function inParallel(items, work, concurrency = CONCURRENT_SESSIONS) {
  const queue = items.values();
  await Promise.all(
    times(concurrency, async () => {
      for (const item of queue) await work(item);
    }),
  );
}

export class Load {
  sessionIds = [];

  /** @param {Target} target */
  constructor(target) {
    this.target = target;
  }

  async runSession(acknowledged) {
    const id = randomUUID();
    this.sessionIds.push(id);
    for (const step of sessionSteps()) {
      const sentAt = performance.now();
      await this.target.send(id, step);
      acknowledged?.(sentAt, performance.now());
    }
    await this.target.finish?.(id);
  }

  async catchUp() {
    const { lagMs } = this.target;
    if (lagMs) await until('the projector', async () => (await lagMs()) === 0);
  }

  /** Counts what is acknowledged in time. The time that a projector then needs to catch up counts against the rate. */
  async closedLoop(concurrency, seconds) {
    const endsAt = performance.now() + seconds * 1000;
    const latencies = [];
    const record = (sentAt, at) => at <= endsAt && latencies.push(at - sentAt);
    await Promise.all(
      times(concurrency, async () => {
        while (performance.now() < endsAt) await this.runSession(record);
      }),
    );
    const drainedAt = performance.now();
    await this.catchUp();
    const catchUpMs = performance.now() - drainedAt;
    const perS = latencies.length / (seconds + catchUpMs / 1000);
    return { perS, p50Ms: quantile(latencies, 0.5), p99Ms: quantile(latencies, 0.99), catchUpMs };
  }

  async oneAtATime(seconds) {
    await this.closedLoop(1, seconds * ONE_SESSION_SHARE * WARM_UP_SHARE);
    return { singleP50Ms: (await this.closedLoop(1, seconds * ONE_SESSION_SHARE)).p50Ms };
  }

  /** Sessions start on schedule, however slow the answers are, while the projector's lag is sampled. */
  async openLoop(commandsPerS, seconds) {
    const startedAt = performance.now();
    const elapsedS = () => (performance.now() - startedAt) / 1000;
    const sessions = [];
    const lags = [];
    const sampler = setInterval(() => lags.push(this.target.lagMs()), LAG_SAMPLE_MS);
    for (; elapsedS() < seconds; await sleep(1)) {
      const due = (elapsedS() * commandsPerS) / VISA_COMMANDS;
      while (sessions.length < due) sessions.push(this.runSession());
    }
    await Promise.all(sessions);
    clearInterval(sampler);
    const openLoopPerS = (sessions.length * VISA_COMMANDS) / elapsedS();
    return { offeredPerS: commandsPerS, openLoopPerS, lagP99Ms: quantile(await Promise.all(lags), 0.99) };
  }

  async assertAllEnded() {
    await inParallel(this.sessionIds, async (id) => assert(await this.target.hasEnded(id), `${id} did not end.`));
    return { sessions: this.sessionIds.length };
  }
}

/**
 * A warm-up, the timed load, the further phases that `settings` ask for, and a check of every session.
 * @param {Target} target
 * @param {{ seconds: number, single?: boolean, openLoopShare?: number }} settings
 */
export async function measureLoad(target, { seconds, single, openLoopShare }) {
  const load = new Load(target);
  const pids = () => [...(target.inProcess ? [process.pid] : []), ...descendants()];
  const used = () => ({
    bytes: target.folder && folderBytes(target.folder),
    cpuMs: cpuMs(pids()),
    sessions: load.sessionIds.length,
    atMs: monotonicMs(),
  });

  await load.closedLoop(CONCURRENT_SESSIONS, seconds * WARM_UP_SHARE);
  const before = used();
  const loaded = await load.closedLoop(CONCURRENT_SESSIONS, seconds);
  const after = used();
  const sessions = after.sessions - before.sessions;
  return {
    ...loaded,
    cpuUs: (1000 * (after.cpuMs - before.cpuMs)) / (sessions * VISA_COMMANDS),
    ...(!target.hasDatabase && { peakMb: peakMb(pids()) }),
    ...(target.folder && { sessionKb: (after.bytes - before.bytes) / 1000 / sessions }),
    ...(single && (await load.oneAtATime(seconds))),
    ...(openLoopShare && (await load.openLoop(loaded.perS * openLoopShare, seconds))),
    ...(await load.assertAllEnded()),
    windows: { [`${CONCURRENT_SESSIONS} sessions`]: [before.atMs, after.atMs] },
  };
}

/**
 * For engines in memory: whole sessions back to back, from commands that were made beforehand.
 * @template Command
 * @param {(step: import('./workload.js').Step) => Command} commandOf
 * @param {(commands: Command[]) => void} runSession Asserts the session's end.
 */
export function measureEngine(branches, commandOf, runSession, seconds) {
  const scripts = times(16, () => sessionSteps(branches).map(commandOf));
  const spin = (forMs) => {
    const [fromMs, cpuBefore] = [monotonicMs(), process.cpuUsage()];
    let commands = 0;
    for (; monotonicMs() < fromMs + forMs; commands += scripts.length * scripts[0].length) scripts.forEach(runSession);
    const [toMs, { user, system }] = [monotonicMs(), process.cpuUsage(cpuBefore)];
    const perS = (1000 * commands) / (toMs - fromMs);
    return { perS, commandUs: 1e6 / perS, cpuUs: (user + system) / commands, windows: { loop: [fromMs, toMs] } };
  };
  spin(seconds * 200);
  return spin(seconds * 300);
}
