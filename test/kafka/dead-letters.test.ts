import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import kafkajs from 'kafkajs';
import { until } from '../support/until.js';
import { metric, type Stack, startStack } from './stack.js';
import { enter, start } from './visa.js';

let stack: Stack;
beforeAll(async () => void (stack = await startStack()));
afterAll(() => stack.close());

const letterOf = (key) => until(() => stack.topics.deadLetters.find((letter) => letter.key === key));
const json = (value) => Buffer.from(JSON.stringify(value));

test.each([
  ['text', Buffer.from('{"type":'), 'not_json', 'invalid_request'],
  ['latin-1', Buffer.from('{"type":"CancelSession","reason":"é"}', 'latin1'), 'not_json', 'invalid_request'],
  ['tombstone', null, 'not_json', 'invalid_request'],
  ['list', json([start('list')]), 'not_a_command', 'invalid_request'],
  ['misspelt', json({ type: 'EnterBranch', brunch: 'bank' }), 'not_a_command', 'invalid_request'],
  ['internal', json({ type: 'EraseSession' }), 'not_a_command', 'invalid_request'],
  ['large', json({ type: 'SetData', data: { scan: 'x'.repeat(300_000) } }), 'too_large', 'limit_exceeded'],
])('%s: the record is kept whole, its sender is told, and the partition moves on', async (key, value, reason, code) => {
  const { produce, names, kcat } = stack.topics;
  await produce({ key, value, headers: { source: 'till-4', constructor: 'odd' } }, { key, value: json(start(key)) });

  const letter = await letterOf(key);
  const [refusal, next] = await stack.resultsOf(key, 2);
  expect(letter.value?.toString('hex')).toBe(value?.toString('hex'));
  expect(letter.headers).toMatchObject({
    source: 'till-4',
    'storylines-reason': reason,
    'storylines-detail': refusal.detail,
    'storylines-topic': names.commands,
  });
  const origin = ['-p', letter.headers['storylines-partition'], '-o', letter.headers['storylines-offset']];
  const found = await kcat(['-C', '-t', names.commands, ...origin, '-c', '1', '-f', '%k %T']);
  expect(found).toBe(`${key} ${letter.headers['storylines-timestamp']}`);
  expect([refusal, next]).toMatchObject([{ status: 'refused', code, duplicate: false }, { status: 'accepted' }]);
});

test('a record that names nothing gets no result, and one with a command_id gets it back', async () => {
  const { produce, results, deadLetters } = stack.topics;
  const [earlierResults, earlierLetters] = [results.length, deadLetters.length];
  await produce({ partition: 0, value: 'noise' }, { partition: 0, value: json({ type: 'Start', command_id: 'mine' }) });

  await until(() => deadLetters.length === earlierLetters + 2 && results.length > earlierResults);
  expect(results.slice(earlierResults)).toMatchObject([{ command_id: 'mine', code: 'invalid_request' }]);
});

test('a byte order mark is no fault', async () => {
  await stack.topics.produce({ key: 'bom', value: `\uFEFF${JSON.stringify(start('bom'))}\r\n` });
  expect(await stack.resultsOf('bom', 1)).toMatchObject([{ status: 'accepted' }]);
});

test('a record that only fits compressed is kept in part', async () => {
  const { kcat, names } = stack.topics;
  const lines = `huge|${'x'.repeat(5_000_000)}\nhuge|${JSON.stringify(start('huge'))}\n`;
  await kcat(['-P', '-t', names.commands, '-K', '|', '-z', 'zstd', '-X', 'message.max.bytes=9000000'], lines);

  const letter = await letterOf('huge');
  expect(letter.headers).toMatchObject({ 'storylines-reason': 'too_large', 'storylines-truncated': 'true' });
  expect(letter.value.length).toBe(1_000);
  expect(await stack.resultsOf('huge', 2)).toMatchObject([{ code: 'limit_exceeded' }, { status: 'accepted' }]);
});

test('a command on which the service keeps failing does not hold up the next', async () => {
  stack.plantFault(({ reason }) => {
    if (reason === 'poison') throw new TypeError('A planted bug');
  });
  await stack.topics.send({ ...start('bug'), reason: 'poison' }, start('bug'));

  expect((await letterOf('bug')).headers).toMatchObject({ 'storylines-reason': 'failed' });
  expect(await metric(stack.consumers[0], 'kafka_dead_letters_total{reason="failed"}')).toBe(1);
  expect(await stack.resultsOf('bug', 1)).toMatchObject([{ status: 'accepted' }]);
});

describe('on topics with a low size limit', () => {
  beforeAll(async () => {
    const { names, withAdmin } = stack.topics;
    const configEntries = [{ name: 'max.message.bytes', value: '4000' }];
    const resources = [names.results, names.events].map((name) => ({
      type: kafkajs.ConfigResourceTypes.TOPIC,
      name,
      configEntries,
    }));
    await withAdmin(async (admin) => {
      await admin.alterConfigs({ validateOnly: false, resources });
      await until(async () => {
        const query = resources.map(({ type, name }) => ({ type, name, configNames: ['max.message.bytes'] }));
        const described = await admin.describeConfigs({ resources: query });
        return described.resources.every((topic) => topic.configEntries[0].configValue === '4000');
      });
    });
  });

  test('what fits arrives whole, and what does not is marked', async () => {
    const setData = (text) => ({ type: 'SetData', session_id: 'low', data: { text } });
    const fitting = Array.from({ length: 10 }, (_, index) => setData(String(index).repeat(1_000)));
    await stack.topics.send(start('low'), ...fitting, setData('x'.repeat(10_000)), enter('low', 'bank'));

    const lastEvent = await until(() =>
      stack.topics.events.find(({ key, type }) => key === 'low' && type === 'BranchEntered'),
    );
    await until(() => stack.topics.results.some((result) => result.events?.[0]?.hash === lastEvent.hash));
    const marked = (list) => list.filter(({ key, truncated }) => key === 'low' && truncated);
    expect(marked(stack.topics.results)).toMatchObject([{ status: 'accepted', events: [] }]);
    expect(marked(stack.topics.events)).toMatchObject([{ type: 'DataChanged', seq: 13 }]);
  });
});
