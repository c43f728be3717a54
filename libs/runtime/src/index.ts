export * from './caller.js';
export type { Log } from './parts.js';
export { sessionEvents } from './records.js';
