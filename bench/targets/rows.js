import { scaled } from '../harness/options.js';

const UNITS = {
  perS: 'commands/s',
  openLoopPerS: 'commands/s',
  p99Ms: 'ms',
  singleP50Ms: 'ms',
  lagP99Ms: 'ms',
  commandUs: 'µs',
  peakMb: 'MB',
  sessionKb: 'kB',
};

/** Compares the same figure of two trials. */
const row = (work, key, ours, peer, bound) => ({ work, key, unit: UNITS[key], ours, peer, bound });

/** The rows of the table, by the group that `--only` names. A row runs the trials that it compares. */
export function rowsAt(scale) {
  const [small, large] = [100_000, 1_000_000].map((size) => scaled(size, scale).toLocaleString('en'));
  const stores = ['HTTP, large store', 'HTTP, small store'];
  return {
    http: [
      row('HTTP, 64 sessions', 'perS', 'HTTP', 'Restate tuned', { atLeast: 5 }),
      row('HTTP, 64 sessions, p99', 'p99Ms', 'HTTP', 'Restate tuned', { atMost: 0.25 }),
      row('HTTP, one session, p50', 'singleP50Ms', 'HTTP', 'Restate tuned', { atMost: 0.25 }),
      row('Peak memory under that load', 'peakMb', 'HTTP', 'Restate tuned', { atMost: 0.5 }),
    ],
    minimal: [row('HTTP, `return=minimal`', 'perS', 'HTTP, minimal', 'Restate tuned', { atLeast: 5 })],
    ceiling: [row('HTTP, against no logic at all', 'perS', 'HTTP', 'Fastify + SQLite')],
    disk: [row('Disk for a session', 'sessionKb', 'HTTP', 'Restate default', { atMost: 1 })],
    lag: [
      row('Projector lag at 80% of the top rate, p99', 'lagP99Ms', 'HTTP', undefined, { atMost: 100 }),
      row('The rate held meanwhile', 'openLoopPerS', 'HTTP'),
    ],
    kafka: [
      row('Kafka backlog', 'perS', 'Kafka', 'HTTP', { atLeast: 1 }),
      row('Kafka round trip, p50', 'singleP50Ms', 'Kafka'),
    ],
    'in-process': [row('In process, durable', 'perS', 'In process', 'LangGraph', { atLeast: 20 })],
    engine: [
      row('Engine alone', 'perS', 'Engine', 'XState', { atLeast: 5 }),
      row('A command in a 1,000-branch fork', 'commandUs', 'Engine, 1,000 branches', 'Engine, 3 branches', {
        atMost: 3,
      }),
    ],
    postgres: [
      row('PostgreSQL, in process', 'perS', 'PostgreSQL, in process', 'DBOS', { atLeast: 5 }),
      row('PostgreSQL, over HTTP', 'perS', 'PostgreSQL, HTTP', 'DBOS', { atLeast: 5 }),
    ],
    million: [
      row(`Peak memory, ${large} stored sessions against ${small}`, 'peakMb', ...stores, { atMost: 1.1 }),
      row(`HTTP, ${large} stored sessions against ${small}`, 'perS', ...stores),
    ],
  };
}
