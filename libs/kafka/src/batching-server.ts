import { setMaxListeners } from 'node:events';
import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import type { EachBatchPayload } from 'kafkajs';
import { lastValueFrom } from 'rxjs';
import type { Log } from '#runtime';
import { createClient } from './client.js';
import type { KafkaEnv } from './env.js';
import { groupIdOf, GroupMember } from './group-member.js';
import type { CommandRecord } from './incoming.js';
import { type Outgoing, Sender } from './sender.js';
import { type Topics, topicsOf } from './topics.js';

/** The `@EventPattern` of the commands topic, whatever its prefix. */
export const COMMANDS_PATTERN = 'commands';

const HEARTBEAT_MS = 500;

/** Together these bound the commands in flight. Nothing more is fetched until they are answered. */
const RECORDS_AT_ONCE = 250;
const PARTITIONS_AT_ONCE = 12;

/**
 * A Nest transport that hands its handler many records at a time, as `@Payload()`, with an AbortSignal as `@Ctx()`.
 * The handler returns the messages that answer them. Offsets are committed only after the broker has those,
 * so a crash at any point delivers the records again.
 */
export class BatchingKafkaServer extends Server implements CustomTransportStrategy {
  private readonly topics: Topics;
  private readonly member: GroupMember;
  private readonly sender: Sender;
  private readonly replySender: Sender;
  private readonly closing = new AbortController();
  private running: Promise<void> | undefined;

  constructor(
    env: KafkaEnv,
    private readonly log: Log,
  ) {
    super();
    this.topics = topicsOf(env.KAFKA_TOPIC_PREFIX);
    const kafka = createClient(env);
    this.sender = new Sender(kafka);
    this.replySender = new Sender(kafka);
    const run = {
      eachBatch: (payload: EachBatchPayload) => this.consume(payload),
      eachBatchAutoResolve: false,
      partitionsConsumedConcurrently: PARTITIONS_AT_ONCE,
    };
    const { commands: topic, results, deadLetters } = this.topics;
    const membership = { name: 'The Kafka consumer', groupId: groupIdOf(env), topic, writesTo: [results, deadLetters] };
    this.member = new GroupMember(env, { ...membership, run }, log);
  }

  get connected(): boolean {
    return this.member.joined;
  }

  /** Does not wait for the broker, so that the rest of the service can start without it. */
  listen(callback: () => void): void {
    this.running = this.member.run(this.closing.signal);
    callback();
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.running;
    await Promise.all([this.sender.close(), this.replySender.close()]);
  }

  on(): never {
    throw new Error('This transport has no events. Read `connected`.');
  }

  unwrap(): never {
    throw new Error('This transport replaces its client after every fault, so it cannot hand one out.');
  }

  private async consume(payload: EachBatchPayload): Promise<void> {
    const { topic, partition, messages } = payload.batch;
    // Stops the work when the group rebalances, or when it is still waiting for the store as the service closes.
    const interrupt = new AbortController();
    setMaxListeners(0, interrupt.signal);
    let groupError: Error | undefined;
    const heartbeats = setInterval(() => {
      if (this.closing.signal.aborted) interrupt.abort();
      payload.heartbeat().catch((error: Error) => {
        groupError = error;
        interrupt.abort();
      });
    }, HEARTBEAT_MS);
    try {
      for (let start = 0; start < messages.length && payload.isRunning(); start += RECORDS_AT_ONCE) {
        const slice = messages.slice(start, start + RECORDS_AT_ONCE);
        const records = slice.map((message) => ({ topic, partition, message }));
        const answers = await this.handle(records, interrupt.signal);
        if (interrupt.signal.aborted) break;
        await this.deliver(answers);
        payload.resolveOffset(slice.at(-1)!.offset);
      }
    } finally {
      clearInterval(heartbeats);
    }
    // kafkajs joins the group again when it sees this error.
    if (groupError) throw groupError;
  }

  private async handle(records: CommandRecord[], signal: AbortSignal): Promise<Outgoing[]> {
    const handler = this.getHandlerByPattern(COMMANDS_PATTERN);
    if (!handler) throw new Error(`No controller has @EventPattern('${COMMANDS_PATTERN}').`);
    return (await lastValueFrom(this.transformToObservable(await handler(records, signal)))) as Outgoing[];
  }

  /** A reply only copies a result, so a reply topic that is missing or forbidden holds nothing up. */
  private async deliver(messages: Outgoing[]): Promise<void> {
    const isReply = ({ topic }: Outgoing): boolean => topic === this.topics.replies;
    await Promise.all([
      this.sender.send(messages.filter((message) => !isReply(message))),
      this.replySender.send(messages.filter(isReply)).catch((error: Error) => {
        this.log.warn({ fault: error.message }, `Replies could not be sent to ${this.topics.replies}`);
      }),
    ]);
  }
}
