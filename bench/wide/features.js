// Scenarios that make their own sessions, in a folder that starts empty.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { openRuntime } from '../../dist/libs/runtime/src/index.js';
import { inParallel } from '../harness/load.js';
import { times } from '../harness/numbers.js';
import { until } from '../harness/processes.js';
import { branchKeys, publish, storylineOf, VISA, visaCommand, wideFork } from '../ours/graphs.js';
import { LONG_SESSIONS } from './long-sessions.js';
import { idleCpu, sharing } from './scenario.js';
import { FOR_EACH, forksInARow, RULE_FOR_EACH, ruleChain, TIMEOUT_MS, withTimeout } from './shapes.js';

export const OPERATOR = { roles: [], unrestricted: true };

const command = (type, session_id, fields) => ({ type, session_id, command_id: randomUUID(), ...fields });
const itemsOf = (size) => ({ items: Object.fromEntries(branchKeys(size).map((key) => [key, { cleared: false }])) });
const assertEnded = ({ events }) => assert.equal(events.at(-1).type, 'SessionCompleted');

async function startSessions(other, storyline, count, data) {
  await publish(other, storyline);
  const ids = times(count, () => randomUUID());
  const start = (id) => other.send(command('StartSession', id, { storyline: storyline.key, data }), { minimal: true });
  await inParallel(ids, start, 1_000);
  return ids;
}

/** `shapeOf` gives a storyline and its data, and `branchOf` a key's address and the node it starts on. */
function forkScenarios(name, shapeOf, branchOf) {
  async function open({ other, size }) {
    const [storyline, data] = shapeOf(size);
    const [id] = await startSessions(other, storyline, 1, data);
    return async (send, key) => {
      const { branch, node } = branchOf(key);
      await send(command('EnterBranch', id, { branch }));
      return send(command('TakeExit', id, { branch, node }));
    };
  }
  return sharing({ group: 'forks', size: 100, of: 'branches' }, [
    {
      work: `${name}: 10 commands`,
      needs: 'send',
      async prepare(given) {
        const complete = await open(given);
        return (api) => inParallel(branchKeys(given.size).slice(0, 5), (key) => complete(api.send, key), 1);
      },
    },
    {
      work: `${name}: every branch, minimal answers`,
      needs: 'sendMinimal',
      async prepare(given) {
        const complete = await open(given);
        const [last, ...others] = branchKeys(given.size);
        return async (api) => {
          await inParallel(others, (key) => complete(api.sendMinimal, key));
          assertEnded(await complete(api.sendMinimal, last));
        };
      },
    },
  ]);
}

const COLD = {
  group: 'cold',
  work: 'A command on each cold session, 64 at once',
  size: 100,
  of: 'sessions',
  needs: 'send',
  async prepare({ other, size }) {
    const ids = await startSessions(other, VISA, size);
    return (api) => inParallel(ids, (id) => api.send(visaCommand(id, { action: 'enter', branch: 'bank' })));
  },
};

const AUTHORING = sharing({ group: 'authoring', size: 500, of: 'nodes' }, [
  {
    work: 'Validate',
    needs: 'validate',
    prepare({ size }) {
      const graph = forksInARow(size);
      return async (api) => assert((await api.validate({ graph })).valid);
    },
  },
  {
    work: 'Save and publish',
    needs: 'publish',
    prepare({ size }) {
      const graph = forksInARow(size);
      // A graph that was never seen is in no cache.
      graph.nodes[0].title = randomUUID();
      return (api) => api.publish(storylineOf(randomUUID(), graph));
    },
  },
]);

const RULES = sharing({ group: 'rules', size: 100, needs: 'send' }, [
  {
    work: 'One command through a chain of rules',
    of: 'rules',
    async prepare({ other, size }) {
      const [id] = await startSessions(other, ruleChain(size), 1, { n: 0 });
      return async (api) => assertEnded(await api.send(command('SetData', id, { data: { n: size } })));
    },
  },
  {
    work: 'A rule in every branch: 10 data changes',
    of: 'branches',
    async prepare({ other, size }) {
      const [id] = await startSessions(other, RULE_FOR_EACH, 1, itemsOf(size));
      async function clear(api, key) {
        const { events } = await api.send(command('SetData', id, { data: { items: { [key]: { cleared: true } } } }));
        assert(events.some(({ type }) => type === 'BranchCompleted'));
      }
      return (api) => inParallel(branchKeys(size).slice(0, 10), (key) => clear(api, key), 1);
    },
  },
]);

const TIMERS = sharing({ group: 'timers', size: 500, of: 'timers', needs: 'staysUp', once: true }, [
  {
    work: 'Timers due together, until the last has fired',
    async prepare({ other, size, folder }) {
      const storyline = withTimeout(randomUUID());
      const dueAt = Date.now() + 1_500 + size / 2;
      const earlier = await openRuntime({ dataDir: folder, now: () => dueAt - TIMEOUT_MS });
      await startSessions(earlier.as(OPERATOR), storyline, size);
      await earlier.close();
      return async () => {
        assert(Date.now() < dueAt, 'The timers came due while they were being set. Is the machine busy?');
        await sleep(dueAt - Date.now());
        await until('the timers', async () => (await other.statistics(storyline.key)).sessions.completed === size);
        return { ms: Date.now() - dueAt };
      };
    },
  },
  {
    work: 'CPU in an idle second, with timers waiting',
    prepare: ({ other, size }) => startSessions(other, withTimeout('waiting'), size).then(() => idleCpu),
  },
]);

/** @type {import('./scenario.js').Scenario[]} */
export const FEATURES = [
  COLD,
  ...LONG_SESSIONS,
  ...AUTHORING,
  ...forkScenarios(
    'A wide fork',
    (size) => [wideFork(size)],
    (key) => ({ branch: key, node: `fork.${key}` }),
  ),
  ...forkScenarios(
    '`for_each`',
    (size) => [FOR_EACH, itemsOf(size)],
    (key) => ({ branch: `item[${key}]`, node: 'check' }),
  ),
  ...RULES,
  ...TIMERS,
];
