// Commits a busy store's batches, on a connection of its own, while the main thread decides the next batch.
import { workerData } from 'node:worker_threads';
import { answerOnSideThread, openSqlite, sqliteFault } from '#database';
import { SCHEMA } from './schema.js';
import { prepareStatements } from './statements.js';
import { type Append, writerFor } from './writer.js';

const db = await openSqlite(workerData as string, SCHEMA, 'FULL');
const write = writerFor(db, prepareStatements(db));
await answerOnSideThread((appends: Append[]) => {
  try {
    return write(appends);
  } catch (error) {
    throw sqliteFault(error, db.name);
  }
});
db.close();
