export * from './port.js';
export * from './record.js';
