// Starts servers and reads what they use, from Linux's /proc.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from './numbers.js';

const CLOCK_TICK_MS = 10;
const PATIENCE_MS = 120_000;

// Exiting, unlike dying of a signal, runs the clean-up below.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
process.setMaxListeners(0);

/** A folder that lasts as long as this process. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'storylines-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Starts a server. If it ends before `stop`, so does the trial. */
export function launch(program, args, env = {}) {
  const child = spawn(program, args.map(String), {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const died = (status) => {
    throw new Error(`${program} ${args.join(' ')} ended early, with status ${status}.`);
  };
  child.once('exit', died);
  process.prependOnceListener('exit', () => child.kill('SIGKILL'));
  return {
    pid: child.pid,
    async stop(signal = 'SIGKILL') {
      child.off('exit', died).kill(signal);
      await once(child, 'exit');
    },
  };
}

/** Repeats `attempt` until it neither throws nor gives false. */
export async function until(what, attempt, patienceMs = PATIENCE_MS) {
  let cause;
  for (const end = performance.now() + patienceMs; performance.now() < end; await sleep(5)) {
    try {
      if ((await attempt()) !== false) return;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}.`, { cause });
}

/** A process or thread may end between being listed and being read. */
function unlessGone(read, fallback) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return fallback;
    throw error;
  }
}

const procFile = (path) => unlessGone(() => readFileSync(`/proc/${path}`, 'utf8'), '');

/** Every process that `pid` started, at any depth. */
export function descendants(pid = process.pid) {
  return unlessGone(() => readdirSync(`/proc/${pid}/task`), [])
    .flatMap((thread) => procFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...descendants(child)]);
}

/** User and system time of all threads, with that of children that have ended. */
export function cpuMs(pids) {
  const ticks = (pid) => procFile(`${pid}/stat`).split(') ').at(-1).split(' ').slice(11, 15).map(Number);
  return sum(pids.flatMap(ticks)) * CLOCK_TICK_MS;
}

/** The sum of each process's highest resident size. */
export function peakMb(pids) {
  return (sum(pids.map((pid) => Number(/VmHWM:\s*(\d+)/.exec(procFile(`${pid}/status`))?.[1] ?? 0))) * 1024) / 1e6;
}

export const folderBytes = (folder) => parseInt(execFileSync('du', ['-sb', folder], { encoding: 'utf8' }));
