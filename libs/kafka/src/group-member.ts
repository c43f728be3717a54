import type { Consumer, ConsumerRunConfig, Kafka } from 'kafkajs';
import type { Log } from '#runtime';
import { createClient } from './client.js';
import type { KafkaEnv } from './env.js';
import { Supervisor } from './retry.js';
import { ensureTopics } from './topics.js';

/** Longer would save an idle process little, and make every shutdown and rebalance wait for it. */
const LONGEST_FETCH_MS = 2_000;

interface Membership {
  /** For the log. */
  name: string;
  groupId: string;
  topic: string;
  /** The other topics that this member cannot work without. */
  writesTo: string[];
  run: ConsumerRunConfig;
  /** Called after each rebalance with this member's partitions, and with none when it drops out of the group. */
  onAssigned?: (partitions: number[], consumer: Consumer) => void;
}

export function groupIdOf(env: KafkaEnv): string {
  return env.KAFKA_GROUP_ID ?? env.KAFKA_TOPIC_PREFIX;
}

/** Stays in a consumer group through any fault, by joining again with new connections. */
export class GroupMember {
  private readonly supervisor: Supervisor;

  constructor(
    private readonly env: KafkaEnv,
    private readonly membership: Membership,
    log: Log,
  ) {
    this.supervisor = new Supervisor(membership.name, log);
  }

  get joined(): boolean {
    return this.supervisor.up;
  }

  /** Resolves once `signal` has aborted and the member has left. */
  run(signal: AbortSignal): Promise<void> {
    return this.supervisor.run(signal, async () => {
      // A client remembers committed offsets, which an operator may have reset since.
      const kafka = createClient(this.env);
      await this.prepareTopics(kafka);
      if (!signal.aborted) await this.consume(kafka, signal);
    });
  }

  private async prepareTopics(kafka: Kafka): Promise<void> {
    const admin = kafka.admin();
    try {
      await admin.connect();
      await ensureTopics(admin, this.env, [this.membership.topic, ...this.membership.writesTo]);
    } finally {
      await admin.disconnect();
    }
  }

  private async consume(kafka: Kafka, signal: AbortSignal): Promise<void> {
    const { groupId, topic, run, onAssigned } = this.membership;
    // kafkajs sends heartbeats only between fetches.
    const fetchMs = Math.min(Math.floor(this.env.KAFKA_SESSION_TIMEOUT_MS / 7), LONGEST_FETCH_MS);
    const consumer = kafka.consumer({
      groupId,
      sessionTimeout: this.env.KAFKA_SESSION_TIMEOUT_MS,
      heartbeatInterval: fetchMs / 2,
      maxWaitTimeInMs: fetchMs,
      maxBytesPerPartition: 512 * 1024,
      allowAutoTopicCreation: false,
      retry: { retries: 4, restartOnFailure: () => Promise.resolve(false) },
    });
    const stopHearingJoins = consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      this.supervisor.working();
      onAssigned?.(payload.memberAssignment[topic] ?? [], consumer);
    });
    let stop = (): void => undefined;
    const ended = new Promise<Error | undefined>((resolve) => {
      stop = () => resolve(undefined);
      consumer.on(consumer.events.CRASH, ({ payload }) => resolve(payload.error));
    });
    signal.addEventListener('abort', stop);
    try {
      await consumer.connect();
      // Without fromBeginning, a new group would skip what was sent before its first start.
      await consumer.subscribe({ topic, fromBeginning: true });
      await consumer.run(run);
      const crash = await ended;
      if (crash) throw crash;
    } finally {
      signal.removeEventListener('abort', stop);
      // A rebalance can still end while it disconnects, and must not hand it work again.
      stopHearingJoins();
      onAssigned?.([], consumer);
      await consumer.disconnect();
    }
  }
}
