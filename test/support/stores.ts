import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import type { EventStoreOptions } from '#event-store';
import { startEventStoreServer } from './eventstore-server.js';

// Taken out of the environment, or a child process would use this server whichever store its test chose.
const realEventStoreUrl = process.env.EVENTSTORE_URL;
delete process.env.EVENTSTORE_URL;

export const STORES = ['sqlite', 'postgres', 'eventstoredb'] as const;
export type StoreName = (typeof STORES)[number];

export interface FreshStore {
  /** For a child process, with `options.dataDir` as its data folder. */
  env: { DATABASE_URL?: string; EVENTSTORE_URL?: string };
  options: EventStoreOptions;
  close(): Promise<void>;
}

interface Server {
  url: string;
  close(): Promise<void>;
}

/** An empty store that no other test sees. */
export async function freshStore(name: StoreName): Promise<FreshStore> {
  const dataDir = await mkdtemp(join(tmpdir(), 'storylines-'));
  const database = name === 'postgres' ? await freshDatabase() : undefined;
  const eventStore = name === 'eventstoredb' ? await freshEventStore() : undefined;
  return {
    env: { ...(database && { DATABASE_URL: database.url }), ...(eventStore && { EVENTSTORE_URL: eventStore.url }) },
    options: {
      dataDir,
      ...(database && { databaseUrl: database.url }),
      ...(eventStore && { eventStoreUrl: eventStore.url }),
    },
    async close() {
      await (database ?? eventStore)?.close();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}

export async function queryPostgres(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

async function freshDatabase(): Promise<Server> {
  const server = process.env.TEST_DATABASE_URL;
  if (!server) throw new Error('TEST_DATABASE_URL is not set. Run `npm run services` and export what it prints.');
  const name = uniqueName();
  await queryPostgres(server, `CREATE DATABASE ${name}`);
  const url = new URL(server);
  url.pathname = name;
  return { url: url.href, close: async () => void (await queryPostgres(server, `DROP DATABASE ${name} WITH (FORCE)`)) };
}

async function freshEventStore(): Promise<Server> {
  if (!realEventStoreUrl) return startEventStoreServer();
  const url = new URL(realEventStoreUrl);
  url.search += `${url.search && '&'}namespace=${uniqueName()}`;
  return { url: url.href, close: async () => {} };
}

const uniqueName = () => `test_${randomUUID().replaceAll('-', '')}`;
