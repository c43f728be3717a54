// A trial is one measurement in a fresh process, inside a network namespace that has only loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statfsSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './processes.js';
import { hottestFunctions, profileFlags } from './profile.js';

const TMPFS_MAGIC = 0x01021994;
const PATIENCE_S = 900;
const KEPT_VARIABLES = ['PATH', 'HOME', 'TMPDIR', 'XDG_CACHE_HOME', 'JAVA_HOME'];

process.env.TMPDIR ||= '/var/tmp';
if (process.platform !== 'linux') throw new Error('The benchmarks need Linux, for network namespaces and /proc.');
if (statfsSync(process.env.TMPDIR).type === TMPFS_MAGIC) {
  throw new Error(`${process.env.TMPDIR} is in memory, where fsync is free. Set TMPDIR to a folder on a disk.`);
}

/**
 * Runs `measure(settings)` of a module in bench/ and gives its result. No setting of the caller's shell reaches it.
 * @param {{ module: string, profiled?: 'server' | 'self' }} trial `profiled` says where Storylines runs.
 */
export async function runTrial({ module, profiled, ...settings }, { seconds, profile }) {
  const profileFolder = profile && profiled ? scratchFolder() : undefined;
  const flags = profileFolder ? profileFlags(profileFolder) : [];
  const [ownFlags, serverFlags] = profiled === 'self' ? [flags, []] : [[], flags];
  const request = JSON.stringify({ module, settings: { seconds, serverFlags, ...settings } });
  const node = [process.execPath, ...ownFlags, join(import.meta.dirname, 'trial-process.js'), request];
  const namespace = ['--net', ...(process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'])];
  const child = spawn('unshare', [...namespace, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...node], {
    env: Object.fromEntries(KEPT_VARIABLES.map((name) => [name, process.env[name]])),
    stdio: ['ignore', 2, 2, 'ipc'],
    timeout: Math.ceil(1000 * (PATIENCE_S + 10 * seconds)),
  });
  const abandon = () => child.kill();
  process.prependOnceListener('exit', abandon);
  let result;
  child.once('message', (message) => (result = message));
  const [status] = await once(child, 'close');
  process.off('exit', abandon);
  if (status !== 0 || !result) throw new Error(`The trial of ${module} failed; its output is above.`);
  const { windows, ...figures } = result;
  return profileFolder ? { ...figures, profiles: hottestFunctions(profileFolder, windows) } : figures;
}

/** For `catch`: the suite goes on to its other trials, and ends with status 1. */
export function noteFailure(error) {
  console.error(error.message);
  process.exitCode = 1;
}
