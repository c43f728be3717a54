export * from './faults.js';
export * from './postgres.js';
export type * from './schema.js';
export { sqliteFault } from './sqlite-fault.js';
export { openSqlite } from './sqlite-open.js';
export * from './sqlite-purge.js';
export * from './side-thread.js';
