import type { Consumer } from 'kafkajs';
import type { SessionEvent } from '#engine';
import type { EventStore, LogRecord } from '#event-store';
import type { Log } from '#runtime';
import { createClient } from './client.js';
import type { KafkaEnv } from './env.js';
import { groupIdOf, GroupMember } from './group-member.js';
import { eventMessage } from './messages.js';
import { Supervisor } from './retry.js';
import { Sender } from './sender.js';
import { type Topics, topicsOf } from './topics.js';

const PAGE_RECORDS = 500;
/** Saving after every page would add a commit to every command. A crash repeats about this much. */
const CHECKPOINT_MS = 1_000;

interface PublisherOptions {
  store: EventStore;
  sessionEvents: (record: LogRecord) => SessionEvent[];
  log: Log;
  onPublished: (events: number) => void;
}

/**
 * Copies every session event from the log to the events topic, at least once.
 *
 * A publisher starts at a checkpoint before which Kafka has everything, and sends a page only after the one before it.
 * So each event first appears after all earlier ones of its session, however many publishers run. A consumer group
 * picks one of them, the holder of partition 0, only to keep repeats rare.
 */
export class Publisher {
  private readonly topics: Topics;
  private readonly member: GroupMember;
  private readonly sender: Sender;
  private readonly supervisor: Supervisor;
  private readonly closing = new AbortController();
  private membership: Promise<void> | undefined;
  private term: AbortController | undefined;
  private publishing = Promise.resolve();

  constructor(
    env: KafkaEnv,
    private readonly options: PublisherOptions,
  ) {
    this.topics = topicsOf(env.KAFKA_TOPIC_PREFIX);
    this.sender = new Sender(createClient(env));
    this.supervisor = new Supervisor('Publishing events', options.log);
    const membership = {
      name: "The Kafka publisher's group",
      groupId: `${groupIdOf(env)}.publisher`,
      topic: this.topics.events,
      writesTo: [],
      run: { autoCommit: false },
      onAssigned: (partitions: number[], consumer: Consumer) => {
        // The group only elects. Its members read nothing.
        if (partitions.length > 0) consumer.pause([{ topic: this.topics.events }]);
        this.setLeading(partitions.includes(0));
      },
    };
    this.member = new GroupMember(env, membership, options.log);
  }

  /** It is publishing, or standing by while another does. */
  get up(): boolean {
    return this.member.joined && (!this.term || this.supervisor.up);
  }

  start(): void {
    this.membership = this.member.run(this.closing.signal);
  }

  /** Saves the checkpoint before it leaves the group, so that the next publisher repeats nothing. */
  async close(): Promise<void> {
    this.setLeading(false);
    await this.publishing;
    this.closing.abort();
    await this.membership;
    await this.publishing;
    await this.sender.close();
  }

  private setLeading(leading: boolean): void {
    if (!leading) {
      this.term?.abort();
      this.term = undefined;
    } else if (!this.term) {
      const { signal } = (this.term = new AbortController());
      this.publishing = this.publishing.then(() => this.supervisor.run(signal, () => this.publish(signal)));
    }
  }

  private async publish(signal: AbortSignal): Promise<void> {
    const { store, sessionEvents, onPublished } = this.options;
    const follower = `kafka:${this.topics.events}`;
    let position = await store.loadCheckpoint(follower);
    let saved = position;
    let saving = Promise.resolve();
    const save = async (): Promise<void> => {
      const reached = position;
      if (reached !== saved) await store.saveCheckpoint(follower, reached);
      saved = reached;
    };
    // A checkpoint that cannot be saved now is saved at the next tick.
    const saveSoon = (): Promise<void> => (saving = saving.then(save).catch(() => undefined));
    const checkpoints = setInterval(() => void saveSoon(), CHECKPOINT_MS);
    try {
      while (!signal.aborted) {
        const page = await store.readAll(position, PAGE_RECORDS);
        const events = page.records.flatMap((record) => sessionEvents(record));
        await this.sender.send(events.map((event) => eventMessage(this.topics, event)));
        position = page.position;
        onPublished(events.length);
        this.supervisor.working();
        if (page.atEnd) await store.waitForAppend(position, signal);
      }
    } finally {
      clearInterval(checkpoints);
      await saveSoon();
    }
  }
}
