import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { topicsOf } from '#kafka';
import { KafkaEnvSchema } from '#kafka/env';
import { createClient } from '../../libs/kafka/src/client.js';
import { GroupMember } from '../../libs/kafka/src/group-member.js';
import { Sender } from '../../libs/kafka/src/sender.js';
import { ensureTopics } from '../../libs/kafka/src/topics.js';
import { programPath } from '../../tools/services/programs.js';
import { until } from './until.js';

const silentLog = { info() {}, warn() {}, error() {} };

export type Topics = Awaited<ReturnType<typeof freshTopics>>;

function sharedBrokers() {
  const brokers = process.env.TEST_KAFKA_BROKERS;
  if (!brokers) throw new Error('TEST_KAFKA_BROKERS is not set. Run `npm run services` and export what it prints.');
  return brokers;
}

/** Topics that no other test sees, with a producer, and lists of all that arrives on the outgoing ones. */
export async function freshTopics(brokers = sharedBrokers()) {
  const env = {
    KAFKA_BROKERS: brokers,
    KAFKA_TOPIC_PREFIX: `test-${randomUUID().slice(0, 8)}`,
    KAFKA_PARTITIONS: '3',
    // Fetches, and so shutdowns and rebalances, get shorter with it.
    KAFKA_SESSION_TIMEOUT_MS: '7000',
  };
  const parsed = KafkaEnvSchema.parse(env);
  const names = topicsOf(env.KAFKA_TOPIC_PREFIX);
  const kafka = createClient(parsed);
  const sender = new Sender(kafka);
  const withAdmin = async (use) => {
    const admin = kafka.admin();
    await admin.connect();
    return use(admin).finally(() => admin.disconnect());
  };
  await withAdmin(async (admin) => {
    await ensureTopics(admin, parsed, Object.values(names));
    await until(() =>
      Promise.all(Object.values(names).map((topic) => admin.fetchTopicOffsets(topic))).catch(() => false),
    );
  });

  const received = { results: [] as any[], events: [] as any[], deadLetters: [] as any[] };
  const closing = new AbortController();
  const listening = Object.entries(received).map(([name, list]) => {
    const eachBatch = async ({ batch }) => {
      for (const { key, value, headers } of batch.messages) {
        const texts = Object.fromEntries(Object.entries(headers).map(([header, bytes]) => [header, String(bytes)]));
        const body = name === 'deadLetters' ? { value } : JSON.parse(value);
        list.push(Object.defineProperties(body, { key: { value: key?.toString() }, headers: { value: texts } }));
      }
    };
    const membership = { name, groupId: `${names[name]}.test`, topic: names[name], writesTo: [], run: { eachBatch } };
    return new GroupMember(parsed, membership, silentLog).run(closing.signal);
  });

  const produce = (...records) => sender.send(records.map((record) => ({ topic: names.commands, ...record })));
  const send = (...commands) =>
    produce(...commands.map((command) => ({ key: command.session_id, value: JSON.stringify(command) })));
  const stop = () => (closing.abort(), Promise.all([...listening, sender.close()]));
  return {
    env,
    names,
    kafka,
    withAdmin,
    ...received,
    produce,
    send,
    /** Sends a command and waits for its session's next result. */
    async ask(command) {
      const from = received.results.length;
      await send(command);
      return until(() => received.results.slice(from).find(({ session_id }) => session_id === command.session_id));
    },
    async kcat(args: string[], input = '') {
      const run = promisify(execFile)(programPath('kcat'), ['-b', env.KAFKA_BROKERS, ...args]);
      run.child.stdin!.end(input);
      return (await run).stdout;
    },
    /** Stops listening. `close` does this too. */
    stop,
    async close() {
      await stop();
      await withAdmin((admin) => admin.deleteTopics({ topics: Object.values(names) }));
    },
  };
}
