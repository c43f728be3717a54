import { execFile } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { kafkaJars } from './kafka-jars.js';
import { programPath } from './programs.js';
import { freePort, Server } from './server.js';

const CLUSTER_ID = 'c3RvcnlsaW5lcy1rYWZrYQ';
const JVM_FLAGS = ['-Xms128m', '-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'];

export type KafkaServer = Server & { brokers: string };

interface KafkaOptions {
  /** Listeners beside the plain one, such as `SASL_SSL://127.0.0.1:9094`. */
  listeners?: string[];
  /** Broker settings beside the defaults. */
  settings?: Record<string, string>;
  /** More arguments for formatting the storage, such as `--add-scram`. */
  formatArgs?: string[];
}

/** Starts a new, empty one-node Kafka cluster on free loopback ports. */
export async function startKafka({
  listeners = [],
  settings = {},
  formatArgs = [],
}: KafkaOptions = {}): Promise<KafkaServer> {
  const java = programPath('java');
  const jvm = [...JVM_FLAGS, '-cp', join(await kafkaJars(), '*')];
  const folder = mkdtempSync(join(tmpdir(), 'storylines-kafka-'));
  const brokers = `127.0.0.1:${await freePort()}`;
  const controller = `127.0.0.1:${await freePort()}`;
  const advertised = [`PLAINTEXT://${brokers}`, ...listeners].join(',');

  const properties = Object.entries({
    'process.roles': 'broker,controller',
    'node.id': '1',
    'controller.quorum.voters': `1@${controller}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `${advertised},CONTROLLER://${controller}`,
    'advertised.listeners': advertised,
    'log.dirs': join(folder, 'data'),
    'auto.create.topics.enable': 'false',
    'offsets.topic.replication.factor': '1',
    'offsets.topic.num.partitions': '1',
    'transaction.state.log.replication.factor': '1',
    'transaction.state.log.min.isr': '1',
    'transaction.state.log.num.partitions': '1',
    'group.initial.rebalance.delay.ms': '0',
    'group.min.session.timeout.ms': '1000',
    // A restarted broker waits this long for its former self to be fenced.
    'broker.session.timeout.ms': '4000',
    'broker.heartbeat.interval.ms': '500',
    'log.cleaner.dedupe.buffer.size': String(2 ** 21),
    'log.index.size.max.bytes': String(2 ** 18),
    ...settings,
  });
  const file = join(folder, 'server.properties');
  writeFileSync(file, properties.map(([name, value]) => `${name}=${value}\n`).join(''));
  const format = ['kafka.tools.StorageTool', 'format', '-t', CLUSTER_ID, '-c', file, ...formatArgs];
  await promisify(execFile)(java, [...jvm, ...format]);

  const logging = ['defaultLogLevel=error', 'log.kafka.server.KafkaRaftServer=info'];
  const server = new Server({
    name: 'Kafka',
    program: java,
    args: [...jvm, ...logging.map((setting) => `-Dorg.slf4j.simpleLogger.${setting}`), 'kafka.Kafka', file],
    folder,
    ready: /Kafka Server started/,
    stopSignal: 'SIGKILL',
  });
  await server.start();
  return Object.assign(server, { brokers });
}
