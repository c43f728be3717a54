import type { Database, Statement } from 'better-sqlite3';

/** A truncated record's body is a blob of zeros. */
const KEPT = "typeof(body) = 'text'";

export interface Statements {
  insertStream: Statement<[name: string]>;
  insertFirst: Statement<[streamId: number | bigint, hash: string, body: string]>;
  insertNext: Statement<[stream: string, previousRevision: number, revision: number, hash: string, body: string]>;
  read: Statement<[stream: string, after: number, limit: number], [revision: number, body: string, hash: string]>;
  readAll: Statement<[after: number], [position: number, stream: string, revision: number, body: string, hash: string]>;
  lastPosition: Statement<[], number>;
  truncate: Statement<[{ stream: string; revision: number }]>;
  loadCheckpoint: Statement<[follower: string], string>;
  saveCheckpoint: Statement<[follower: string, position: string]>;
}

export function prepareStatements(db: Database): Statements {
  const rows = <Row>(sql: string): Statement<unknown[], Row> => db.prepare<unknown[], Row>(sql).raw();
  const value = <Value>(sql: string): Statement<unknown[], Value> => db.prepare<unknown[], Value>(sql).pluck();
  return {
    insertStream: db.prepare('INSERT OR IGNORE INTO streams (name) VALUES (?)'),
    insertFirst: db.prepare('INSERT INTO records (stream, revision, hash, body) VALUES (?, 1, unhex(?), ?)'),
    // The row is ignored if the revision before it is missing (NOT NULL) or its own is taken (UNIQUE).
    insertNext: db.prepare(`
      INSERT OR IGNORE INTO records (stream, revision, hash, body)
      VALUES ((SELECT id FROM streams JOIN records ON stream = id WHERE name = ? AND revision = ?), ?, unhex(?), ?)`),
    // With a bare parameter as its LIMIT, SQLite would compile the statement again on every call.
    read: rows(`
      SELECT revision, body, lower(hex(hash)) FROM records
      WHERE stream = (SELECT id FROM streams WHERE name = ?) AND revision > ? AND ${KEPT}
      ORDER BY revision LIMIT CAST(? AS INTEGER)`),
    readAll: rows(`
      SELECT position, name, revision, body, lower(hex(hash)) FROM records CROSS JOIN streams ON id = stream
      WHERE position > ? AND ${KEPT} ORDER BY position`),
    lastPosition: value('SELECT coalesce(max(position), 0) FROM records'),
    // A DELETE would move other rows between pages and leave copies of them that even secure_delete never clears.
    // Zeros of the same length move nothing, so each body only ever has one place in the file.
    truncate: db.prepare(`
      WITH truncated AS (SELECT id FROM streams WHERE name = :stream)
      UPDATE records SET hash = zeroblob(length(hash)), body = zeroblob(octet_length(body))
      WHERE stream = (SELECT id FROM truncated) AND ${KEPT}
      AND revision < min(:revision, (SELECT max(revision) FROM records WHERE stream = (SELECT id FROM truncated)))`),
    loadCheckpoint: value('SELECT position FROM checkpoints WHERE follower = ?'),
    saveCheckpoint: db.prepare('INSERT OR REPLACE INTO checkpoints VALUES (?, ?)'),
  };
}
