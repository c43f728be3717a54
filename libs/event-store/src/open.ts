import type { EventStore } from './port.js';
import { openPostgresStore } from './postgres/store.js';
import { openSqliteStore } from './sqlite/store.js';

export interface EventStoreOptions {
  dataDir: string;
  databaseUrl?: string;
  eventStoreUrl?: string;
}

export async function openEventStore({ dataDir, databaseUrl }: EventStoreOptions): Promise<EventStore> {
  return databaseUrl ? openPostgresStore(databaseUrl) : openSqliteStore(dataDir);
}
