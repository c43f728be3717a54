import { createClient } from './client.js';
import type { KafkaEnv } from './env.js';
import { groupIdOf } from './group-member.js';
import { topicsOf } from './topics.js';

/** How many command records the whole group has yet to commit. It asks the broker, so a stalled consumer shows. */
export async function consumerLag(env: KafkaEnv): Promise<number> {
  const { commands: topic } = topicsOf(env.KAFKA_TOPIC_PREFIX);
  const admin = createClient(env).admin();
  try {
    await admin.connect();
    const [group] = await admin.fetchOffsets({ groupId: groupIdOf(env), topics: [topic] });
    const committed = new Map(group?.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
    let lag = 0;
    for (const { partition, low, high } of await admin.fetchTopicOffsets(topic)) {
      lag += Math.max(0, Number(high) - Math.max(Number(low), committed.get(partition) ?? 0));
    }
    return lag;
  } finally {
    await admin.disconnect();
  }
}
