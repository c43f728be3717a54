import type { ReadModel } from './port.js';
import { openPostgresDriver } from './postgres.js';
import { SqlReadModel } from './read-model.js';
import { openSqliteDriver } from './sqlite.js';

interface ReadModelOptions {
  dataDir: string;
  databaseUrl?: string;
}

/** PostgreSQL if its URL is set, else SQLite. One that is missing, damaged or of an older layout starts empty. */
export async function openReadModel({ dataDir, databaseUrl }: ReadModelOptions): Promise<ReadModel> {
  return new SqlReadModel(await (databaseUrl ? openPostgresDriver(databaseUrl) : openSqliteDriver(dataDir)));
}
