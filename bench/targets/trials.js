import { scaled } from '../harness/options.js';

const http = { module: 'ours/http.js', profiled: 'server' };
const inProcess = { module: 'ours/in-process.js', profiled: 'self' };
const engine = { module: 'ours/engine.js', profiled: 'self' };
const restate = { module: 'peers/restate.js', single: true };

/** Every trial by name, in the order of a round, which keeps each of ours beside its peer. */
export const trialsAt = (scale) => ({
  HTTP: { ...http, single: true, openLoopShare: 0.8 },
  'Restate tuned': { ...restate, tuned: true },
  'HTTP, minimal': { ...http, minimal: true },
  'Restate default': restate,
  'Fastify + SQLite': { module: 'peers/ceiling.js', single: true },
  Kafka: { module: 'ours/kafka.js', profiled: 'server' },
  'In process': inProcess,
  LangGraph: { module: 'peers/langgraph.js' },
  Engine: engine,
  XState: { module: 'peers/xstate.js' },
  'Engine, 3 branches': { ...engine, width: 3 },
  'Engine, 1,000 branches': { ...engine, width: 1_000 },
  'PostgreSQL, in process': { ...inProcess, postgres: true },
  DBOS: { module: 'peers/dbos.js' },
  'PostgreSQL, HTTP': { ...http, postgres: true },
  'HTTP, small store': { ...http, stored: scaled(100_000, scale) },
  'HTTP, large store': { ...http, stored: scaled(1_000_000, scale) },
});
