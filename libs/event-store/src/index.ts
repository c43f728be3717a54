export * from './open.js';
export * from './port.js';
export * from './record.js';
export * from './sqlite/backup.js';
