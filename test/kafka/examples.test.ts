import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { until } from '../support/until.js';
import { type Stack, startStack } from './stack.js';

let stack: Stack;
let printed = '';
const children = [];

const options = () => ({ env: { ...process.env, ...stack.topics.env } });
const produce = (id) => promisify(execFile)(process.execPath, ['examples/kafka/producer.js', id], options());

beforeAll(async () => {
  stack = await startStack();
  await stack.publish(JSON.parse(readFileSync('examples/kafka/open-account.json', 'utf8')));
  for (const name of ['consumer', 'worker']) {
    children.push(spawn(process.execPath, [`examples/kafka/${name}.js`], options()));
  }
  children[0].stdout.on('data', (chunk) => (printed += chunk));
});

afterAll(async () => {
  await Promise.all(children.map((child) => child.kill() && once(child, 'close')));
  await stack.close();
});

test('the worker completes its branch while a person works on the other', async () => {
  const session_id = 'with-a-person';
  await stack.api.send({ type: 'StartSession', session_id, storyline: 'open-account' });
  await stack.api.send({ type: 'EnterBranch', session_id, branch: 'identity' });

  await until(() => printed.includes('BranchCompleted screening'));
  expect((await stack.api.getSession(session_id)).forks[0].branches).toMatchObject([
    { branch: 'identity', status: 'active' },
    { branch: 'screening', status: 'completed' },
  ]);
  const { session } = await stack.api.send({ type: 'TakeExit', session_id, node: 'check-identity' });
  expect(session).toMatchObject({ status: 'completed', steps: [{ node: 'open' }] });
});

test('the producer and the worker reach the join, and the consumer prints each event once', async () => {
  await produce('application-1');
  await produce('application-1');
  await until(() => printed.includes('application-1 10 SessionCompleted open'));

  const results = await stack.resultsOf('application-1', 7);
  expect(results.filter(({ duplicate }) => duplicate)).toHaveLength(3);
  expect(printed.match(/^application-1 /gm)).toHaveLength(10);
});

test('the worker declines a listed applicant', async () => {
  await produce('application-13');
  await until(() => /application-13 \d+ SessionAborted decline/.test(printed));
  expect(await stack.api.getSession('application-13')).toMatchObject({ status: 'aborted' });
});
