export * from './env.js';
export * from './judge.js';
