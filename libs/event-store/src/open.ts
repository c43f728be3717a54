import type { EventStore } from './port.js';
import { openPostgresStore } from './postgres/store.js';
import { openSqliteStore } from './sqlite/store.js';

export interface EventStoreOptions {
  dataDir: string;
  databaseUrl?: string;
  eventStoreUrl?: string;
  /** Under load, does SQLite's commits and the projection on threads of their own. `storylines serve` sets it. */
  threads?: boolean;
}

/** EventStoreDB if its URL is set, else PostgreSQL if its URL is, else SQLite. A server's driver loads only if used. */
export async function openEventStore(options: EventStoreOptions): Promise<EventStore> {
  const { dataDir, databaseUrl, eventStoreUrl, threads } = options;
  if (eventStoreUrl) return (await import('./eventstoredb/store.js')).openEventStoreDb(eventStoreUrl);
  return databaseUrl ? openPostgresStore(databaseUrl) : openSqliteStore(dataDir, threads);
}
