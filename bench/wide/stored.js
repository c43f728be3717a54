// Scenarios on a copy of a filled store. Their size is the store's.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { monotonicMs } from '../harness/numbers.js';
import { RARE_STORYLINE, subjectOf } from '../ours/fill.js';
import { VISA } from '../ours/graphs.js';
import { idleCpu, sharing } from './scenario.js';

const LISTS = {
  'no filter': {},
  'a rare `storyline`': { storyline: RARE_STORYLINE },
  'an old `version`': { storyline: VISA.key, version: 1 },
  '`status`': { status: 'cancelled' },
  '`subject`': { subject: subjectOf(1) },
  '`node`': { node: 'b1' },
  '`waiting_on`': { waiting_on: 'bank' },
  '`idle_since`': { idle_since: new Date().toISOString() },
};

/** An empty answer is the hardest, since no full page ends the search. */
const EMPTY_LISTS = {
  '`idle_since`': { idle_since: '2000-01-01T00:00:00Z' },
  'two common filters': { status: 'completed', waiting_on: 'bank' },
};

const list = (work, query, isEmpty) => ({
  work,
  prepare: () => async (api) => assert.equal((await api.listSessions(query)).sessions.length === 0, isEmpty),
});

const PAUSE_MS = 10;

/** Starts a session now and then while `method` runs. The pause is timed too, since a blocked caller oversleeps. */
const waitsBehind = (work, method) => ({
  group: 'meanwhile',
  work: `The slowest command during ${work}`,
  needs: [method, 'send'],
  size: 10_000,
  once: true,
  prepare: () => async (api) => {
    const start = () => api.send({ type: 'StartSession', storyline: VISA.key, session_id: randomUUID() });
    await start();
    let isDone = false;
    let ms = 0;
    const running = api[method]().finally(() => (isDone = true));
    while (!isDone) {
      const dueMs = monotonicMs() + PAUSE_MS;
      await sleep(PAUSE_MS).then(start);
      ms = Math.max(ms, monotonicMs() - dueMs);
    }
    await running;
    return { ms };
  },
});

export const REBUILD = {
  group: 'rebuild',
  work: 'Rebuild the read model',
  needs: 'rebuild',
  size: 10_000,
  once: true,
  tracksMemory: true,
  prepare: () => (api) => api.rebuild(),
};

/**
 * A rebuild is first, so that the process's peak memory is the rebuild's.
 * @type {import('./scenario.js').Scenario[]}
 */
export const STORED = sharing({ size: 100_000, of: 'stored sessions' }, [
  REBUILD,
  {
    group: 'verify-all',
    work: 'Verify all',
    needs: 'verifyAll',
    size: 10_000,
    once: true,
    prepare: () => (api) => api.verifyAll(),
  },
  waitsBehind('a rebuild', 'rebuild'),
  waitsBehind('verify all', 'verifyAll'),
  ...sharing({ group: 'lists', needs: 'listSessions' }, [
    ...Object.entries(LISTS).map(([name, query]) => list(`List with ${name}`, query, false)),
    ...Object.entries(EMPTY_LISTS).map(([name, query]) => list(`List with ${name} and no match`, query, true)),
    {
      work: 'Statistics',
      needs: 'statistics',
      prepare: () => async (api) => assert((await api.statistics(VISA.key)).sessions.completed > 0),
    },
  ]),
  {
    group: 'erase',
    work: 'Erase a subject',
    needs: 'erase',
    once: true,
    async prepare({ other }) {
      const [{ subject }] = (await other.listSessions({ status: 'completed', limit: 1 })).sessions;
      return (api) => api.erase({ subject });
    },
  },
  { group: 'idle', work: 'CPU in an idle second', needs: 'staysUp', once: true, prepare: () => idleCpu },
]);
