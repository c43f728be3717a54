import type { Kafka, Producer, TopicMessages } from 'kafkajs';
import { createPartitioner } from './partitioner.js';

/** Under a broker's default limit of 1 MiB for a batch. */
const BATCH_BYTES = 1_000_000;
/** kafkajs takes quadratic time to sort one request's messages into partitions. */
const BATCH_MESSAGES = 1_000;
const FRAMING_BYTES = 32;

export interface Content {
  key?: string | Buffer | null;
  value: string | Buffer | null;
  headers?: Record<string, string | Buffer | Buffer[]>;
  /** What to send in its place if it is too large for its topic. */
  shortened?: () => Content;
}

export interface Outgoing extends Content {
  topic: string;
  partition?: number;
}

interface Round {
  messages: Outgoing[];
  sent: Promise<void>;
}

/**
 * Sends messages in order, at least once. Whatever arrives during one request shares the next.
 * The producer is not idempotent, because kafkajs's idempotent one can lose a message after a lost acknowledgement.
 */
export class Sender {
  private producer: Producer | undefined;
  private waiting: Round | undefined;
  private idle: Promise<unknown> = Promise.resolve();
  private batchBytes = BATCH_BYTES;

  constructor(private readonly kafka: Kafka) {}

  /** Resolves once all in-sync replicas have the messages. If it rejects, some of them may have been written. */
  send(messages: Outgoing[]): Promise<void> {
    if (messages.length === 0) return Promise.resolve();
    this.waiting ??= this.nextRound();
    for (const message of messages) this.waiting.messages.push(message);
    return this.waiting.sent;
  }

  async close(): Promise<void> {
    await this.idle;
    await this.disconnect();
  }

  private nextRound(): Round {
    const messages: Outgoing[] = [];
    const sent = this.idle.then(() => {
      this.waiting = undefined;
      return this.sendAll(messages);
    });
    // After a fault the next round gets a new producer: an old one can be left without any broker to ask.
    this.idle = sent.catch(() => this.disconnect());
    return { messages, sent };
  }

  private async sendAll(messages: Outgoing[]): Promise<void> {
    for (let start = 0; start < messages.length;) {
      const { batch, bytes } = this.batchAt(messages, start);
      if (bytes <= BATCH_BYTES && (await this.produce(batch))) start += batch.length;
      else if (batch.length > 1) this.batchBytes = bytes / 2;
      else messages[start] = shorten(batch[0]!, bytes);
    }
  }

  /** At least one message, and as many more as fit. */
  private batchAt(messages: Outgoing[], start: number): { batch: Outgoing[]; bytes: number } {
    const batch: Outgoing[] = [];
    let bytes = 0;
    for (const message of messages.slice(start, start + BATCH_MESSAGES)) {
      const size = sizeOf(message);
      if (batch.length > 0 && bytes + size > this.batchBytes) break;
      batch.push(message);
      bytes += size;
    }
    return { batch, bytes };
  }

  /** False if the broker finds the batch too large, as it may on a topic with a low limit. */
  private async produce(batch: Outgoing[]): Promise<boolean> {
    if (!this.producer) {
      this.producer = this.kafka.producer({ createPartitioner, allowAutoTopicCreation: false });
      await this.producer.connect();
    }
    try {
      await this.producer.sendBatch({ topicMessages: byTopic(batch), acks: -1 });
      return true;
    } catch (error) {
      if (['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE'].includes((error as { type: string }).type)) return false;
      throw error;
    }
  }

  private async disconnect(): Promise<void> {
    const { producer } = this;
    this.producer = undefined;
    await producer?.disconnect().catch(() => undefined);
  }
}

function shorten({ topic, partition, shortened }: Outgoing, bytes: number): Outgoing {
  if (!shortened) throw new Error(`${topic} refuses a message of ${bytes} bytes. Raise its max.message.bytes.`);
  return { topic, partition, ...shortened() };
}

function sizeOf({ key, value, headers }: Content): number {
  let bytes = FRAMING_BYTES + Buffer.byteLength(key ?? '') + Buffer.byteLength(value ?? '');
  for (const name in headers) {
    const values = headers[name]!;
    for (const part of Array.isArray(values) ? values : [values])
      bytes += FRAMING_BYTES + Buffer.byteLength(name) + Buffer.byteLength(part);
  }
  return bytes;
}

function byTopic(batch: Outgoing[]): TopicMessages[] {
  const topics = new Set(batch.map(({ topic }) => topic));
  return [...topics].map((topic) => ({ topic, messages: batch.filter((message) => message.topic === topic) }));
}
