import type { EventStore } from './port.js';
import { openPostgresStore } from './postgres/store.js';
import { openSqliteStore } from './sqlite/store.js';

export interface EventStoreOptions {
  dataDir: string;
  databaseUrl?: string;
  eventStoreUrl?: string;
}

/** EventStoreDB if its URL is set, else PostgreSQL if its URL is, else SQLite. A server's driver loads only if used. */
export async function openEventStore({ dataDir, databaseUrl, eventStoreUrl }: EventStoreOptions): Promise<EventStore> {
  if (eventStoreUrl) return (await import('./eventstoredb/store.js')).openEventStoreDb(eventStoreUrl);
  return databaseUrl ? openPostgresStore(databaseUrl) : openSqliteStore(dataDir);
}
