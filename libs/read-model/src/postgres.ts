import { openPostgres, type Query, type Schema } from '#database';
import type { Dialect, Driver, Statement, Value } from './driver.js';
import { schemaFor, TABLES } from './schema.js';

const STORE = 'read model';

const POSTGRES: Dialect = {
  rowKey: 'bigint',
  bytewiseText: 'text COLLATE "C"',
  keyOnly: '',
  rows: (...columns) => `SELECT * FROM unnest(${columns.map((type) => `?::${type}[]`).join()})`,
  amongStrings: '= ANY (ARRAY(SELECT json_array_elements_text(?)))',
};

/** A guard returned no row. Throwing it rolls back the guards before it. */
class Overtaken extends Error {}

export async function openPostgresDriver(url: string): Promise<Driver> {
  const { version, sql } = schemaFor(POSTGRES);
  const schema = { version, sql: `DROP TABLE IF EXISTS ${TABLES.join()}; ${sql}` };
  const postgres = await openPostgres(url, STORE, schema);
  try {
    await postgres.transaction((query) => replaceIfUnusable(query, schema));
  } catch (error) {
    await postgres.close();
    throw error;
  }
  return {
    dialect: POSTGRES,
    query: (...statement) => run(postgres.query, ...statement),
    transact: (guards, writes) =>
      postgres
        .transaction(async (query) => {
          for (const [index, guard] of guards.entries()) {
            if ((await run(query, ...guard)).length > 0) continue;
            if (index === 0) return false;
            throw new Overtaken();
          }
          for (const [text, rows] of writes) if (rows.length > 0) await run(query, text, columnsOf(rows));
          return true;
        })
        .catch((error: unknown) => {
          if (error instanceof Overtaken) return false;
          throw error;
        }),
    // The server's own vacuum reclaims dead rows, and its WAL and backups are out of a client's reach.
    scrub: () => Promise.resolve(),
    close: () => postgres.close(),
  };
}

/** Statements are not prepared: a plan made while a table was small would go on scanning all of it. */
function run<Row extends object>(query: Query, sql: Statement[0], values: unknown[]): Promise<Row[]> {
  let count = 0;
  return query<Row>({ text: sql.replaceAll('?', () => `$${++count}`), values });
}

function columnsOf(rows: Value[][]): unknown[][] {
  return rows[0]!.map((_, column) => rows.map((row) => row[column]));
}

async function replaceIfUnusable(query: Query, { version, sql }: Schema): Promise<void> {
  await query("SELECT pg_advisory_xact_lock(hashtext('storylines_formats'))");
  const outdated = await query({
    text: `
      UPDATE storylines_formats SET version = $2 WHERE store = $1
      AND (version < $2 OR EXISTS (SELECT FROM unnest($3::text[]) AS name WHERE to_regclass(name) IS NULL))
      RETURNING store`,
    values: [STORE, version, TABLES],
  });
  if (outdated.length > 0) await query(sql);
}
