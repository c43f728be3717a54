export * from './answers.js';
export * from './audit.js';
export * from './authoring.js';
export * from './judge.js';
export * from './keys.js';
export * from './queries.js';
export * from './storylines.js';
