import { join } from 'node:path';
import type { Schema } from '#database/schema';

export function eventsFile(dataDir: string): string {
  return join(dataDir, 'events.db');
}

/** A stream's name is random, so it is indexed once. Its records go by a serial id, which keeps their index warm. */
export const SCHEMA: Schema = {
  version: 1,
  sql: `
    CREATE TABLE streams (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    CREATE TABLE records (
      position INTEGER PRIMARY KEY,
      stream INTEGER NOT NULL,
      revision INTEGER NOT NULL,
      hash BLOB NOT NULL,
      body TEXT NOT NULL,
      UNIQUE (stream, revision)
    );
    CREATE TABLE checkpoints (follower TEXT PRIMARY KEY, position TEXT NOT NULL) WITHOUT ROWID`,
};
