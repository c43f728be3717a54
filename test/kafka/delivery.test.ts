import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Unavailable } from '#api';
import { StoreUnavailable, UnreadableStore } from '#event-store';
import { until } from '../support/until.js';
import { metric, readiness, type Stack, startStack } from './stack.js';
import { enter, firstSeqs, start, upTo, VISA, VISA_EVENTS, visaCommands } from './visa.js';

let stack: Stack;
beforeEach(async () => void (stack = await startStack()));
afterEach(() => stack.close());

const sessionIds = (name, count) => upTo(count).map((index) => `${name}-${index}`);
const answer = (result) => ({ ...result, duplicate: undefined });

test('resetting the group to the start appends nothing, and repeats every answer', async () => {
  const { send, withAdmin, names, env } = stack.topics;
  const early = enter('s', 'bank');
  const late = enter('s', 'bank');
  const [first, ...others] = visaCommands('s');
  const unpublished = { ...start('t'), storyline: 'later' };
  await send(early, first, { type: 'TakeExit', session_id: 's', node: 'b1' }, ...others, late, unpublished);
  const answers = [...(await stack.resultsOf('s', 10)), ...(await stack.resultsOf('t', 1))];
  expect(answers.flatMap(({ code }) => code ?? [])).toEqual([
    'session_not_found',
    'node_not_active',
    'session_ended',
    'storyline_not_found',
  ]);
  await stack.publish({ ...VISA, key: 'later' });
  const log = await stack.store.readAll('', 1_000);

  await stack.consumers[0].stop();
  await withAdmin((admin) =>
    admin.resetOffsets({ groupId: env.KAFKA_TOPIC_PREFIX, topic: names.commands, earliest: true }),
  );
  await stack.startConsumer();

  const again = [...(await stack.resultsOf('s', 20)).slice(10), ...(await stack.resultsOf('t', 2)).slice(1)];
  expect(again.map(answer)).toEqual(answers.map(answer));
  expect((await stack.store.readAll('', 1_000)).records).toEqual(log.records);
});

test('a store outage is waited out, through a rebalance, and no command overtakes the one that failed', async () => {
  const { send, results, deadLetters } = stack.topics;
  const append = jest.spyOn(Object.getPrototypeOf(stack.store), 'append');
  append.mockRejectedValue(new StoreUnavailable('The store is away.'));
  const lag = () => metric(stack.consumers[0], 'kafka_consumer_lag');
  const allReady = async (wanted) =>
    (await Promise.all(stack.consumers.map(readiness))).every(({ ready }) => ready === wanted);
  const sessions = sessionIds('outage', 12);
  await send(...sessions.flatMap(visaCommands));

  await until(() => allReady(false));
  await stack.startConsumer();
  await until(() => allReady(false));
  expect(await lag()).toBe(84);
  expect(results).toEqual([]);

  append.mockRestore();
  for (const id of sessions) expect(await stack.resultsOf(id, 7)).toMatchObject(Array(7).fill({ status: 'accepted' }));
  await until(async () => (await allReady(true)) && (await lag()) === 0);
  expect(deadLetters).toEqual([]);
});

test('commands wait for a store that cannot be read, and none is dead-lettered', async () => {
  const append = jest.spyOn(Object.getPrototypeOf(stack.store), 'append');
  append.mockRejectedValue(new UnreadableStore('The store is damaged.'));
  await stack.topics.send(...visaCommands('unreadable'));
  await until(() => append.mock.calls.length > 3);
  append.mockRestore();
  expect(await stack.resultsOf('unreadable', 7)).toMatchObject(Array(7).fill({ status: 'accepted' }));
  expect(stack.topics.deadLetters).toEqual([]);
});

test('overload holds a session back without failing readiness or other sessions', async () => {
  let refusals = 0;
  let overloaded = true;
  stack.plantFault(({ session_id, type }) => {
    if (!overloaded || session_id !== 'slow' || type !== 'StartSession') return;
    refusals++;
    throw new Unavailable('overloaded', 'Too much at once.');
  });
  await stack.topics.send(...visaCommands('slow'), ...visaCommands('quick'));

  await until(
    async () => refusals > 4 && (await stack.api.getSession('quick').catch(() => undefined))?.status === 'completed',
  );
  expect(await readiness(stack.consumers[0])).toMatchObject({ ready: true });
  overloaded = false;
  expect(await stack.resultsOf('slow', 7)).toMatchObject(Array(7).fill({ status: 'accepted' }));
});

test('two projectors publish each event once, and one takes over from the other', async () => {
  const { send, events } = stack.topics;
  const run = async (name) => {
    const sessions = sessionIds(name, 40);
    await send(...sessions.flatMap(visaCommands));
    await until(() => sessions.every((id) => firstSeqs(events).get(id)?.length === VISA_EVENTS));
  };
  await stack.startPublisher();
  await run('both');
  await stack.publishers[0].stop();
  await run('second');
  await stack.publishers[1].stop();
  await stack.startPublisher();
  await run('third');

  expect([...firstSeqs(events).values()]).toEqual(Array(120).fill(upTo(VISA_EVENTS)));
  expect(events).toHaveLength(120 * VISA_EVENTS);
});

test('of a session that is erased before it is published, only the erasure is', async () => {
  const { send, events } = stack.topics;
  await stack.publishers[0].stop();
  await send(...visaCommands('gone'));
  await stack.resultsOf('gone', 7);
  await stack.api.erase({ session_id: 'gone' });
  await stack.startPublisher();
  await until(() => events.length > 0);
  expect(events).toMatchObject([{ type: 'SessionErased', seq: VISA_EVENTS + 1 }]);
});

test('a command has the roles that the operator gives Kafka, and no others', async () => {
  const end = { node_key: 'end', title: 'End', flags: { is_terminal: true } };
  const exits = [{ label: 'approve', to_node_key: 'end', roles: ['officer'] }];
  const nodes = [{ node_key: 'review', title: 'Review', flags: { is_entry: true }, exits }, end];
  await stack.publish({ key: 'sign-off', graph: { nodes } });
  const approve = { type: 'TakeExit', session_id: 'r', node: 'review', exit: 'approve', actor: 'officer' };
  await stack.topics.ask({ ...start('r'), storyline: 'sign-off' });
  expect(await stack.topics.ask(approve)).toMatchObject({ code: 'not_permitted' });

  await stack.consumers[0].stop();
  await stack.startConsumer({ KAFKA_ROLES: 'officer' });
  expect(await stack.topics.ask(approve)).toMatchObject({ status: 'accepted' });
});
