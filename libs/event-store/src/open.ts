import type { EventStore } from './port.js';
import { openSqliteStore } from './sqlite/store.js';

export interface EventStoreOptions {
  dataDir: string;
  databaseUrl?: string;
  eventStoreUrl?: string;
}

export async function openEventStore(options: EventStoreOptions): Promise<EventStore> {
  return openSqliteStore(options.dataDir);
}
