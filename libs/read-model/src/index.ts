export * from './open.js';
export type * from './port.js';
