export * from './open.js';
export * from './port.js';
export * from './record.js';
export * from './sqlite/backup.js';
export { eventsFile } from './sqlite/schema.js';
