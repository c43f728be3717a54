import type { Pool, PoolClient, QueryConfig, QueryResultRow } from 'pg';
import { newerFormat } from './faults.js';
import { postgresFault } from './postgres-fault.js';
import type { Schema } from './schema.js';

const CONNECT_TIMEOUT_MS = 5_000;
const STATEMENT_TIMEOUT_MS = 15_000;
/** For a server that has stopped answering, and so cannot report its own timeout. */
const ANSWER_TIMEOUT_MS = STATEMENT_TIMEOUT_MS + 2_000;

/** Under a stricter isolation, a statement that follows a lock would not see what the lock's last holder wrote. */
const SESSION_SETTINGS = `
  SET default_transaction_isolation = 'read committed';
  SET statement_timeout = ${STATEMENT_TIMEOUT_MS};
  SET idle_in_transaction_session_timeout = ${STATEMENT_TIMEOUT_MS}`;

/** Give a statement a `name` to have it prepared once on each connection. */
export type Statement = string | QueryConfig<unknown[]>;
export type Query = <Row extends QueryResultRow>(statement: Statement) => Promise<Row[]>;

/** A pool of connections that outlives a restart of the server. A passing fault is thrown as StoreUnavailable. */
export interface Postgres {
  query: Query;
  /** Commits when `work` resolves. What `work` throws comes back as it is. */
  transaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Connects, and creates the tables of `store` if they are missing. Versions are kept in `storylines_formats`. */
export async function openPostgres(url: string, store: string, schema: Schema): Promise<Postgres> {
  const pool = await createPool(url);
  const postgres: Postgres = {
    query: queryOn(pool),
    transaction: (work) => inTransaction(pool, work),
    close: () => pool.end(),
  };
  try {
    await postgres.transaction((query) => createSchema(query, store, schema));
    return postgres;
  } catch (error) {
    await pool.end();
    throw error;
  }
}

async function createPool(url: string): Promise<Pool> {
  const { default: pg } = await import('pg');
  // Unheard, a broken connection ends the process. The pool drops it, and a query that was using it fails by itself.
  const ignore = (): void => undefined;
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'storylines',
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: ANSWER_TIMEOUT_MS,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, whatever its types say
    onConnect: (client) => client.on('error', ignore).query(SESSION_SETTINGS),
  });
  return pool.on('error', ignore);
}

function queryOn(connection: Pool | PoolClient): Query {
  return async <Row extends QueryResultRow>(statement: Statement) => {
    try {
      return (await connection.query<Row>(statement)).rows;
    } catch (error) {
      throw postgresFault(error);
    }
  };
}

async function inTransaction<Result>(pool: Pool, work: (query: Query) => Promise<Result>): Promise<Result> {
  let client: PoolClient;
  try {
    client = await pool.connect();
  } catch (error) {
    throw postgresFault(error);
  }
  const query = queryOn(client);
  try {
    await query('BEGIN');
    const result = await work(query);
    await query('COMMIT');
    client.release();
    return result;
  } catch (error) {
    // Ending the connection rolls back, and needs no answer from a server that may be gone.
    client.release(true);
    throw error;
  }
}

async function createSchema(query: Query, store: string, schema: Schema): Promise<void> {
  await query(`
    SELECT pg_advisory_xact_lock(hashtext('storylines_formats'));
    CREATE TABLE IF NOT EXISTS storylines_formats (store text PRIMARY KEY, version integer NOT NULL)`);
  const [found] = await query<{ version: number }>({
    text: 'SELECT version FROM storylines_formats WHERE store = $1',
    values: [store],
  });
  if (found && found.version > schema.version) {
    throw newerFormat(`The ${store} in PostgreSQL`, found.version, schema.version);
  }
  if (found) return;
  await checkEncoding(query);
  await query(schema.sql);
  await query({ text: 'INSERT INTO storylines_formats VALUES ($1, $2)', values: [store, schema.version] });
}

async function checkEncoding(query: Query): Promise<void> {
  const [setting] = await query<{ server_encoding: string }>('SHOW server_encoding');
  if (setting?.server_encoding === 'UTF8') return;
  throw new Error(
    `The PostgreSQL database has the encoding ${setting?.server_encoding}, which is not safe for every script. ` +
      `Create one with ENCODING 'UTF8', and name it in DATABASE_URL.`,
  );
}
