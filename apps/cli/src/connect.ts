import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Storylines } from '#api';
import { createClient } from '#client';
import type { Caller, Runtime } from '#runtime';
import { OperatorError } from '#service/failure';

export interface StoreOptions {
  data?: string;
  url?: string;
}

interface Needs {
  /** The command may begin a store. Any other refuses a folder that holds none. */
  creates?: boolean;
  /** The command reads lists, so the read model is brought up to date first. */
  lists?: boolean;
  /** Who calls an embedded store. The default is the operator, under their login name. */
  caller?: Caller;
}

/** The name has a space, which no key's name can have. */
function operator(): Caller {
  return { name: `${process.env.USER ?? process.env.USERNAME ?? 'operator'} (CLI)`, roles: [], unrestricted: true };
}

/** Gives `use` the service at `--url`, or else the store itself, with its runtime. */
export async function withStorylines<T>(
  { data, url }: StoreOptions,
  needs: Needs,
  use: (storylines: Storylines, runtime?: Runtime) => Promise<T>,
): Promise<T> {
  if (url !== undefined) return use(createClient({ url, key: process.env.STORYLINES_KEY, retries: 2 }));

  const { createLog, openConfiguredRuntime, readConfig } = await import('#service/setup');
  const { eventsFile } = await import('#event-store');
  const config = readConfig({ data });
  const folder = resolve(config.STORYLINES_DATA);
  if (!needs.creates && !config.DATABASE_URL && !config.EVENTSTORE_URL && !existsSync(eventsFile(folder))) {
    throw new OperatorError(
      `${folder} holds no Storylines data. Give the folder with --data, or a service with --url.`,
    );
  }
  const runtime = await openConfiguredRuntime(config, createLog(process.env.LOG_LEVEL || 'warn'));
  try {
    if (needs.lists) await runtime.catchUp();
    return await use(runtime.as(needs.caller ?? operator()), runtime);
  } finally {
    await runtime.close();
  }
}
