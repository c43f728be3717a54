import { type Log, openRuntime, type Runtime, type RuntimeOptions } from '#runtime';
import type { Config } from './config/read.js';

export async function openConfiguredRuntime(
  config: Config,
  log: Log,
  serving?: Pick<RuntimeOptions, 'onCommand'>,
): Promise<Runtime> {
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
  });
}
