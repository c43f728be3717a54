// One trial: an interface on a data folder, through every chosen scenario that it has the feature for.
import { setTimeout as sleep } from 'node:timers/promises';
import { openRuntime } from '../../dist/libs/runtime/src/index.js';
import { median, monotonicMs, times } from '../harness/numbers.js';
import { cpuMs, peakMb, until } from '../harness/processes.js';
import { FEATURES, OPERATOR } from './features.js';
import { INTERFACES } from './interfaces.js';
import { STORED } from './stored.js';

const SAMPLE_MS = 40;

/** Work that a preparation left behind would otherwise be timed. */
function untilQuiet({ pids }) {
  return until('the interface to be idle', async () => {
    const beforeMs = cpuMs(pids());
    await sleep(SAMPLE_MS);
    return cpuMs(pids()) - beforeMs < SAMPLE_MS / 2;
  });
}

async function timed(run, api, tracksMemory) {
  let highestMb = 0;
  // A CLI's process is gone when its call returns, so its memory has to be watched.
  const watchMemory = () => (highestMb = Math.max(highestMb, peakMb(api.pids())));
  const watcher = tracksMemory && setInterval(watchMemory, SAMPLE_MS);
  const cpuBeforeMs = cpuMs(api.pids());
  const fromMs = monotonicMs();
  const outcome = await run(api).finally(() => clearInterval(watcher));
  const toMs = monotonicMs();
  const cpu = api.staysUp && { cpuMs: cpuMs(api.pids()) - cpuBeforeMs };
  const memory = tracksMemory && { peakMb: watchMemory(), events: outcome?.events };
  return { ms: outcome?.ms ?? toMs - fromMs, ...cpu, ...memory, window: [fromMs, toMs] };
}

/** @param {{ jobs: { work: string, size: number }[] }} settings */
export async function measure({ through, folder, serverFlags, jobs, rounds }) {
  const openedFromMs = monotonicMs();
  const api = await INTERFACES[through].open({ folder, serverFlags });
  const openMs = monotonicMs() - openedFromMs;
  const runtime = await openRuntime({ dataDir: folder });
  const other = runtime.as(OPERATOR);
  const warmed = new Set();

  async function measureAt(scenario, size) {
    const takes = times(scenario.once ? 1 : rounds, (index) => index + 1);
    const warmsUp = !scenario.once && api.staysUp && !warmed.has(scenario);
    warmed.add(scenario);
    const outcomes = [];
    for (const take of warmsUp ? [0, ...takes] : takes) {
      const run = await scenario.prepare({ other, folder, size, take, rounds });
      await runtime.catchUp();
      if (api.staysUp) await untilQuiet(api);
      const outcome = await timed(run, api, scenario.tracksMemory);
      if (take > 0) outcomes.push(outcome);
    }
    return { ...outcomes.at(-1), ms: median(outcomes.map(({ ms }) => ms)) };
  }

  const figures = [];
  const windows = {};
  for (const { work, size } of jobs) {
    const scenario = [...FEATURES, ...STORED].find((it) => it.work === work);
    if (![scenario.needs].flat().every((method) => api[method])) continue;
    try {
      const { window, ...outcome } = await measureAt(scenario, size);
      figures.push({ through, work, size, ...outcome });
      windows[work] = window;
    } catch (error) {
      console.error(`${work}, at ${size}:`, error);
      figures.push({ through, work, size, failed: true });
    }
  }
  await runtime.close();
  await api.close();
  return { figures, openMs: api.staysUp && openMs, windows };
}
