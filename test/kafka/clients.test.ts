import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { ClientKafka } from '@nestjs/microservices';
import kafkajs from 'kafkajs';
import { firstValueFrom, lastValueFrom } from 'rxjs';
import { ResultSchema } from '#kafka';
import { until } from '../support/until.js';
import { type Stack, startStack } from './stack.js';
import { enter, firstSeqs, start, upTo, VISA_EVENTS, visaCommands } from './visa.js';

let stack: Stack;
beforeAll(async () => void (stack = await startStack()));
afterAll(() => stack.close());

const CODECS = { gzip: 1, snappy: 2, lz4: 3, zstd: 4 };

test.each(Object.entries(CODECS))('kcat drives a session to its join, with %s', async (codec, type) => {
  const codecLookedUp = jest.spyOn(kafkajs.CompressionCodecs as any, type as any);
  const { kcat, names, events } = stack.topics;
  // The key alone names the session. The padding makes compression worth librdkafka's while.
  const lines = visaCommands(undefined).map((command) => `${codec}|${JSON.stringify(command).padEnd(5_000)}\n`);
  await kcat(['-P', '-t', names.commands, '-K', '|', '-z', codec, '-X', 'linger.ms=50'], lines.join(''));

  const results = await stack.resultsOf(codec, 7);
  expect(results.map((result) => ResultSchema.parse(result).status)).toEqual(Array(7).fill('accepted'));
  expect(codecLookedUp).toHaveBeenCalled();
  expect(results[0].command_id).toMatch(new RegExp(`^${names.commands}:\\d:\\d+@\\d{13}$`));
  await until(() => firstSeqs(events).get(codec)?.length === VISA_EVENTS);
  expect(firstSeqs(events).get(codec)).toEqual(upTo(VISA_EVENTS));
  expect(await kcat(['-C', '-t', names.events, '-e', '-f', '%k %h\n'])).toContain(`${codec} type=JoinFired\n`);
});

test("a transaction's commands run only if it commits", async () => {
  const { kafka, names } = stack.topics;
  const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
  const producer = kafka.producer({ transactionalId: names.commands, createPartitioner, retry: { retries: 30 } });
  await producer.connect();
  for (const [ending, command] of [
    ['abort', { ...start('txn'), subject: 'aborted' }],
    ['commit', { ...start('txn'), subject: 'committed' }],
  ] as const) {
    const transaction = await producer.transaction();
    await transaction.send({ topic: names.commands, messages: [{ key: 'txn', value: JSON.stringify(command) }] });
    await transaction[ending]();
  }
  await producer.disconnect();
  await stack.resultsOf('txn', 1);
  await stack.topics.ask(enter('txn', 'bank'));
  expect(await stack.resultsOf('txn', 2)).toMatchObject([
    { events: [{ data: { subject: 'committed' } }, {}] },
    { status: 'accepted' },
  ]);
});

test('trace context travels from the command to its result and its events', async () => {
  const traceparent = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';
  await stack.topics.produce({ key: 'traced', value: JSON.stringify(start('traced')), headers: { traceparent } });

  const [result] = await stack.resultsOf('traced', 1);
  const event = await until(() => stack.topics.events.find(({ key }) => key === 'traced'));
  expect(result.headers).toEqual({ traceparent });
  expect(event.headers).toEqual({ type: 'SessionStarted', traceparent });
  expect(event).toEqual(result.events[0]);
});

describe("Nest's ClientKafka", () => {
  let client: ClientKafka;
  let commands: string;
  beforeAll(async () => {
    const { env, names } = stack.topics;
    commands = names.commands;
    client = new ClientKafka({
      client: { brokers: env.KAFKA_BROKERS.split(','), logLevel: kafkajs.logLevel.NOTHING },
      consumer: { groupId: names.replies, maxWaitTimeInMs: 100 },
      producer: { createPartitioner: kafkajs.Partitioners.DefaultPartitioner },
      subscribe: { fromBeginning: true },
    });
    client.subscribeToResponseOf(commands);
    await client.connect();
  });
  afterAll(() => client.close());

  test('emit sends a command', async () => {
    await lastValueFrom(client.emit(commands, start('emitted')));
    expect(await stack.resultsOf('emitted', 1)).toMatchObject([{ status: 'accepted', duplicate: false }]);
  });

  test('send gets each result, a refusal included', async () => {
    const answers = [];
    for (const value of [...visaCommands('asked'), enter('asked', 'bank')]) {
      answers.push(await lastValueFrom(client.send(commands, { key: 'asked', value })));
    }
    expect(answers.at(-2).events.map(({ type }) => type)).toContain('JoinFired');
    expect(answers.at(-1)).toMatchObject({ status: 'refused', code: 'session_ended', session_id: 'asked' });
    expect(await stack.resultsOf('asked', 8)).toEqual(answers);
  });

  test('send gets an answer even to what is not a command', async () => {
    expect(await firstValueFrom(client.send(commands, 'hello'))).toMatchObject({ code: 'invalid_request' });
  });
});

test('a request cannot have its reply written to another topic, or be held up by a partition that is not there', async () => {
  const { names, produce, kcat } = stack.topics;
  const request = (command, kafka_replyTopic, kafka_replyPartition) => ({
    key: 'stray',
    value: JSON.stringify(command),
    headers: { kafka_correlationId: 'stray-request', kafka_replyTopic, kafka_replyPartition },
  });
  await produce(request(start('stray'), names.events, '0'), request(enter('stray', 'bank'), names.replies, '99'));
  await stack.resultsOf('stray', 2);

  expect(await stack.topics.ask(enter('stray', 'invite'))).toMatchObject({ status: 'accepted' });
  expect(await kcat(['-C', '-t', names.events, '-e', '-f', '%h\n'])).not.toContain('stray-request');
});
