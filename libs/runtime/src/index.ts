export * from './caller.js';
export type { Log } from './parts.js';
export { sessionEvents } from './records.js';
export type { CommandReport } from './commands/commands.js';
export * from './runtime.js';
export { verifyBundle } from './audit/bundle.js';
export { faultFields } from './faults.js';
export { pause } from './pause.js';
