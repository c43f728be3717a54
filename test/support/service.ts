import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { type Client, createClient } from '#client';
import type { RunningService } from '#service';
import { type FreshStore, freshStore, type StoreName } from './stores.js';

const built = (app: string) => fileURLToPath(new URL(`../../dist/apps/${app}/src/main.js`, import.meta.url));
export const CLI = built('cli');

export interface ServiceOptions {
  /** A name gives a fresh store, removed with the service. A store of your own can be shared, and outlives it. */
  store?: StoreName | FreshStore;
  /** The default is both apps in one process. */
  app?: 'serve' | 'command' | 'projector';
  env?: Record<string, string>;
}

export interface TestService {
  url: string;
  /** Sends STORYLINES_ADMIN_KEY if that is set. It never retries. */
  client: Client;
  store: FreshStore;
  /** All that it has logged or printed. */
  output(): string;
  stop(): Promise<void>;
}

async function prepare({ store = 'sqlite', env }: ServiceOptions) {
  const fresh = typeof store === 'string' ? await freshStore(store) : store;
  return {
    store: fresh,
    env: { ...fresh.env, STORYLINES_DATA: fresh.options.dataDir, PORT: '0', ...env },
    clientAt: (url: string) => createClient({ url, key: env?.STORYLINES_ADMIN_KEY, retries: 0 }),
    release: async () => (fresh === store ? undefined : fresh.close()),
  };
}

/** Starts a service inside the test's process, from the sources, on a free port. */
export async function startService(options: ServiceOptions = {}): Promise<TestService & { running: RunningService }> {
  const service = await import('#service');
  const { CommandModule } = await import('#command');
  const { ProjectorModule } = await import('#projector');
  const apps = { serve: [CommandModule, ProjectorModule], command: [CommandModule], projector: [ProjectorModule] };
  const { store, env, clientAt, release } = await prepare(options);
  const config = service.readConfig({}, env);
  let output = '';
  const log = service.createLog(config.LOG_LEVEL, { write: (line) => (output += line) });
  const running = await service.startService(config, apps[options.app ?? 'serve'], log);
  const stop = () => running.close().finally(release);
  return { url: running.url, client: clientAt(running.url), store, running, output: () => output, stop };
}

/** Runs Node with none of this process's settings. `wrapper` is a command that ends by running its arguments. */
function spawnNode(args: string[], env: Record<string, string>, { cwd, wrapper = [] }: ProcessOptions) {
  const [program, ...rest] = [...wrapper, process.execPath, ...args];
  const child = spawn(program!, rest, { cwd, env: { PATH: process.env.PATH, ...env } });
  const seen = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text));
  return { child, seen, exited: once(child, 'close').then(([code]) => code as number | null) };
}

interface ProcessOptions {
  cwd?: string;
  wrapper?: string[];
}

export interface ServiceProcess extends TestService {
  pid: number;
  /** Resolves to the exit status, or null if the signal ended it. The store stays. */
  kill(signal: NodeJS.Signals): Promise<number | null>;
}

/** Starts a service as a child process, from `dist`, on a free port. */
export async function spawnService(
  options: ServiceOptions & ProcessOptions & { args?: string[] } = {},
): Promise<ServiceProcess> {
  const { app = 'serve', args = [] } = options;
  const { store, env, clientAt, release } = await prepare(options);
  const { child, seen, exited } = spawnNode(app === 'serve' ? [CLI, 'serve', ...args] : [built(app)], env, options);
  const output = () => seen.stdout + seen.stderr;
  const listening = app === 'serve' ? /listening on (http\S+)\n/ : /"url":"([^"]+)","msg":"Listening"/;
  const url = await new Promise<string>((resolve, reject) => {
    const look = () => {
      const found = listening.exec(output())?.[1];
      if (!found) return;
      for (const stream of [child.stdout, child.stderr]) stream.off('data', look);
      resolve(found);
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', look);
    void exited.then((code) => reject(new Error(`The service ended with ${code}:\n${output()}`)));
  }).catch(async (error) => {
    await release();
    throw error;
  });
  const kill = (signal: NodeJS.Signals) => (child.kill(signal), exited);
  const stop = async () => void (await kill('SIGTERM').finally(release));
  return { url, client: clientAt(url), store, pid: child.pid!, output, kill, stop };
}

/** Runs `storylines` from `dist` to its end. */
export async function runCli(
  args: string[],
  options: ProcessOptions & { env?: Record<string, string>; input?: string } = {},
) {
  const { child, seen, exited } = spawnNode([CLI, ...args], options.env ?? {}, options);
  child.stdin.end(options.input);
  return { code: await exited, ...seen };
}
