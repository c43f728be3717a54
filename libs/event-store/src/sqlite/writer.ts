import type { Database } from 'better-sqlite3';
import type { Statements } from './statements.js';

export type Append = [stream: string, revision: number, hash: string, body: string];

/** Commits appends in one transaction, and says of each whether it was written or met a conflict. */
export function writerFor(db: Database, sql: Statements): (appends: Append[]) => boolean[] {
  const insert = ([stream, revision, hash, body]: Append): boolean => {
    if (revision !== 1) return sql.insertNext.run(stream, revision - 1, revision, hash, body).changes === 1;
    const created = sql.insertStream.run(stream);
    return created.changes === 1 && sql.insertFirst.run(created.lastInsertRowid, hash, body).changes === 1;
  };
  const commit = db.transaction((appends: Append[]) => appends.map(insert));
  return (appends) => commit.immediate(appends);
}
