import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from 'kafkajs';
import type { KafkaEnv } from './env.js';

const METADATA_TRIES = 20;
const METADATA_WAIT_MS = 100;

export type Topics = Record<'commands' | 'replies' | 'results' | 'events' | 'deadLetters', string>;

export function topicsOf(prefix: string): Topics {
  return {
    commands: `${prefix}.commands`,
    // Nest's ClientKafka.send listens here.
    replies: `${prefix}.commands.reply`,
    results: `${prefix}.results`,
    events: `${prefix}.events`,
    deadLetters: `${prefix}.dead-letters`,
  };
}

/** Creates the topics that are missing, where the broker allows. Throws unless the `needed` ones then exist. */
export async function ensureTopics(admin: Admin, env: KafkaEnv, needed: string[]): Promise<void> {
  const existing = new Set(await admin.listTopics());
  const missing = Object.values(topicsOf(env.KAFKA_TOPIC_PREFIX)).filter((topic) => !existing.has(topic));
  if (missing.length === 0) return;
  const shape = { numPartitions: env.KAFKA_PARTITIONS, replicationFactor: env.KAFKA_REPLICATION_FACTOR };
  try {
    await admin.createTopics({ waitForLeaders: false, topics: missing.map((topic) => ({ topic, ...shape })) });
  } catch (error) {
    const lacking = missing.filter((topic) => needed.includes(topic));
    if (lacking.length === 0) return;
    const [cause = error as Error] = (error as { errors?: Error[] }).errors ?? [];
    throw new Error(
      `Cannot create ${lacking.join(', ')} (${cause.message}). Create them, or allow this user to create and use them.`,
      { cause: error },
    );
  }
  // On KRaft a new topic is unknown for a moment, which kafkajs's own `waitForLeaders` takes for a failure.
  for (let tries = 0; tries < METADATA_TRIES; tries++) {
    if (await admin.fetchTopicMetadata({ topics: needed }).catch(() => sleep(METADATA_WAIT_MS))) return;
  }
}
