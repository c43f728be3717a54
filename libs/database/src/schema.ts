/** The tables of one store, as this release creates them. */
export interface Schema {
  /** Counts from 1. A store with a higher one is refused. */
  version: number;
  /** Runs once, in a transaction, however many processes start together. */
  sql: string;
}
