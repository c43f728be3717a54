import { setFlagsFromString } from 'node:v8';
import { type Log, openRuntime, type Runtime, type RuntimeOptions } from '#runtime';
import type { Config } from './config/read.js';

export async function openConfiguredRuntime(
  config: Config,
  log: Log,
  serving?: Pick<RuntimeOptions, 'onCommand' | 'onVerdict'>,
): Promise<Runtime> {
  // With memory to spare V8 lets garbage grow to several times the live heap, which here is small and quick to trace.
  setFlagsFromString('--heap-growing-percent=50');
  return openRuntime({
    dataDir: config.STORYLINES_DATA,
    databaseUrl: config.DATABASE_URL,
    eventStoreUrl: config.EVENTSTORE_URL,
    threads: serving !== undefined,
    limits: config.limits,
    maxQueuedCommands: config.STORYLINES_MAX_QUEUED_COMMANDS,
    log,
    judge: config.JUDGE_MODEL ? (await import('#judge')).createJudge(config) : undefined,
    onCommand: serving?.onCommand,
    onVerdict: serving?.onVerdict,
  });
}
