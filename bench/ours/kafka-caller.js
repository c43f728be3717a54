import { createClient } from '../../dist/libs/kafka/src/client.js';
import { createPartitioner } from '../../dist/libs/kafka/src/partitioner.js';
import { topicsOf } from '../../dist/libs/kafka/src/topics.js';
import { startKafka } from '../../dist/tools/services/kafka.js';
import { sum } from '../harness/numbers.js';
import { until } from '../harness/processes.js';
import { serve } from './serve.js';

const TOPICS = topicsOf('storylines');
const COMMANDS_IN_A_REQUEST = 2_000;

/** A new broker, `storylines serve` on it, and a caller that writes commands and reads their results. */
export async function serveOnKafka(settings) {
  const { brokers } = await startKafka();
  const server = await serve(settings, { KAFKA_BROKERS: brokers });
  const kafka = createClient({ KAFKA_BROKERS: [brokers] });
  const admin = kafka.admin();
  const producer = kafka.producer({ createPartitioner });
  const consumer = kafka.consumer({ groupId: 'bench', maxWaitTimeInMs: 500 });
  const recordsIn = async (topic) => sum((await admin.fetchTopicOffsets(topic)).map(({ high }) => Number(high)));
  await Promise.all([admin.connect(), producer.connect(), consumer.connect()]);
  await until('the topics', () => Promise.all([TOPICS.commands, TOPICS.results, TOPICS.events].map(recordsIn)));

  const awaited = new Map();
  const resultOf = ({ command_id }) => new Promise((resolve, reject) => awaited.set(command_id, { resolve, reject }));
  function settle({ value }) {
    const result = JSON.parse(value);
    const waiter = awaited.get(result.command_id);
    awaited.delete(result.command_id);
    if (result.status === 'accepted') waiter?.resolve(result);
    else waiter?.reject(new Error(result.detail));
  }
  await consumer.subscribe({ topic: TOPICS.results, fromBeginning: true });
  await consumer.run({ autoCommit: false, eachBatch: async ({ batch }) => batch.messages.forEach(settle) });

  async function produce(commands) {
    for (let from = 0; from < commands.length; from += COMMANDS_IN_A_REQUEST) {
      const some = commands.slice(from, from + COMMANDS_IN_A_REQUEST);
      const messages = some.map((command) => ({ key: command.session_id, value: JSON.stringify(command) }));
      await producer.send({ topic: TOPICS.commands, messages });
    }
  }

  return {
    server,
    produce,
    resultOf,
    send: async (command) => (await Promise.all([resultOf(command), produce([command])]))[0],
    publishedEvents: () => recordsIn(TOPICS.events),
  };
}
