export type { Access } from './access.js';
export * from './http.js';
export * from './stdio.js';
