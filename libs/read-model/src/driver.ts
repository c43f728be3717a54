export type Value = string | number | null;
export type ColumnType = 'bigint' | 'text';

/** Where the SQL of the two databases differs. */
export interface Dialect {
  /** The type of a key that the table is stored by. */
  rowKey: string;
  /** Text that is ordered by its bytes. */
  bytewiseText: string;
  /** Ends a table that is no more than its primary key's index. */
  keyOnly: string;
  /** The source of a `Write`'s rows. */
  rows(...columns: ColumnType[]): string;
  /** Tests whether a value is in one parameter, which holds a JSON array of strings. */
  amongStrings: string;
}

/** A statement for any number of rows, which it takes from `Dialect.rows`. */
export type Write = [sql: string, rows: Value[][]];

/** Parameters are written `?`. */
export type Statement = [sql: string, values: Value[]];

export interface Driver {
  dialect: Dialect;
  /** Runs a statement that returns rows. PostgreSQL gives a bigint as a string. */
  query<Row extends object>(...statement: Statement): Promise<Row[]>;
  /** One transaction, which changes nothing and gives false unless each guard returns a row. */
  transact(guards: Statement[], writes: Write[]): Promise<boolean>;
  scrub(): Promise<void>;
  close(): Promise<void>;
}
