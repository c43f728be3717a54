import {
  BACKWARDS,
  END,
  EventStoreDBClient,
  FORWARDS,
  jsonEvent,
  MaxAppendSizeExceededError,
  START,
  StreamDeletedError,
  streamNameFilter,
  StreamNotFoundError,
  WrongExpectedVersionError,
  type AppendExpectedRevision,
  type Direction,
  type Position,
  type ResolvedEvent,
  type StreamingRead,
} from '@eventstore/db-client';
import type { Readable } from 'node:stream';
import { StoreUnavailable, UnreadableStore } from '#database';
import { invalidAddress, type Address } from './address.js';

/** Reads ask for more each time, so that a short tail costs little and a long one few calls. */
const FIRST_WINDOW = 32;
const LARGEST_WINDOW = 2_048;
/** A follower of the cluster may lag, and an answer from it would be stale. */
const ON_LEADER = { requiresLeader: true };

export interface NewEvent {
  type: string;
  data: object;
  metadata?: object;
}

interface ServerEvent extends NewEvent {
  streamId: string;
  /** Counts a stream's events from 0. */
  revision: bigint;
  position: Position;
}

/** The client, with a deadline on every call and its faults in our terms. */
export class Connection {
  private readonly client: EventStoreDBClient;
  private readonly timeoutMs: number;

  constructor({ connectionString, timeoutMs }: Address) {
    this.timeoutMs = timeoutMs;
    try {
      this.client = EventStoreDBClient.connectionString(connectionString);
    } catch (error) {
      const quotesUrl = 'connectionString' in (error as object);
      throw invalidAddress(quotesUrl ? 'is malformed' : `cannot be used (${(error as Error).message})`);
    }
    // This keeps the client on plain Append. Its BatchAppend has no deadline, follows a feature probe whose failure is
    // cached, and shares pending appends among all clients, so that one broken connection can end the process.
    Object.assign(this.client, { supports: () => Promise.resolve(false) });
  }

  /** False if the stream is not at `expectedRevision`. */
  async append(stream: string, events: NewEvent[], expectedRevision: AppendExpectedRevision): Promise<boolean> {
    // Each attempt has new ids. For ids that it has seen, the server reports success without writing or comparing.
    const proposed = events.map((event) => jsonEvent(event as Parameters<typeof jsonEvent>[0]));
    try {
      const options = { ...ON_LEADER, expectedRevision, deadline: this.timeoutMs };
      return (await this.client.appendToStream(stream, proposed, options)).success;
    } catch (error) {
      if (error instanceof WrongExpectedVersionError) return false;
      throw serverFault(error);
    }
  }

  async last(stream: string): Promise<ServerEvent | undefined> {
    let last: ServerEvent | undefined;
    const options = { ...ON_LEADER, direction: BACKWARDS, fromRevision: END, maxCount: 1 } as const;
    for await (const event of this.eventsOf(this.client.readStream(stream, options))) last = event;
    return last;
  }

  /** A stream's events, starting with number `from`. */
  async *read(stream: string, from: bigint, direction: Direction = FORWARDS): AsyncGenerator<ServerEvent> {
    let fromRevision = from;
    for (let maxCount = FIRST_WINDOW; fromRevision >= 0n; maxCount = Math.min(4 * maxCount, LARGEST_WINDOW)) {
      let count = 0;
      const options = { ...ON_LEADER, direction, fromRevision, maxCount };
      for await (const event of this.eventsOf(this.client.readStream(stream, options))) {
        count++;
        fromRevision = event.revision + (direction === FORWARDS ? 1n : -1n);
        yield event;
      }
      if (count < maxCount) return;
    }
  }

  /** Every event on the server after a position, the system's and other applications' included. */
  async *readAll(after: Position | undefined): AsyncGenerator<ServerEvent> {
    let last = after;
    for (let maxCount = 8 * FIRST_WINDOW; ; maxCount = Math.min(4 * maxCount, LARGEST_WINDOW)) {
      let count = 0;
      const options = { ...ON_LEADER, fromPosition: last ?? START, maxCount } as const;
      for await (const event of this.eventsOf(this.client.readAll(options))) {
        count++;
        // Unlike a subscription, a read begins with the event at its position.
        if (event.position.commit === last?.commit && event.position.prepare === last.prepare) continue;
        last = event.position;
        yield event;
      }
      if (count < maxCount) return;
    }
  }

  /** Resolves at the first event after a position in a stream whose name has `prefix`, or when `stop` resolves. */
  async waitForEvent(after: Position | undefined, prefix: string, stop: Promise<void>): Promise<void> {
    const filter = streamNameFilter({ prefixes: [prefix] });
    const subscription = this.client.subscribeToAll({ ...ON_LEADER, fromPosition: after ?? START, filter });
    try {
      await new Promise((resolve, reject) => {
        subscription.on('data', resolve).on('end', resolve).on('error', reject);
        void stop.then(resolve);
      });
    } catch (error) {
      throw serverFault(error);
    } finally {
      subscription.unsubscribe().catch(ignore);
    }
  }

  /** Only for when no read is under way: the client would end it early, as if it were complete. */
  close(): Promise<void> {
    return this.client.dispose();
  }

  /** A missing stream has no events. */
  private async *eventsOf(read: StreamingRead<ResolvedEvent>): AsyncGenerator<ServerEvent> {
    const source = (read as unknown as Readable).on('error', ignore);
    const timer = setTimeout(
      () => source.emit('error', new Error(`no answer in ${this.timeoutMs} ms`)),
      this.timeoutMs,
    );
    try {
      for await (const resolved of source.iterator({ destroyOnReturn: false })) {
        timer.refresh();
        yield (resolved as ResolvedEvent).event as ServerEvent;
      }
    } catch (error) {
      if (!(error instanceof StreamNotFoundError)) throw serverFault(error);
    } finally {
      clearTimeout(timer);
      // Leaving the loop does not end the call, and the client holds on to a call until it has been drained.
      source.resume();
      if (!source.readableEnded) read.cancel().catch(ignore);
    }
  }
}

function ignore(): void {}

/** The client reports a server that is busy or not ready as an unknown error, so the unknown counts as passing. */
function serverFault(error: unknown): Error {
  if (error instanceof MaxAppendSizeExceededError) {
    return new Error(`EventStoreDB takes at most ${error.maxAppendSize} bytes in one append. Raise its MaxAppendSize.`);
  }
  if (error instanceof StreamDeletedError) {
    return new UnreadableStore('A stream was deleted in EventStoreDB by something other than Storylines.');
  }
  const { message } = error as Error;
  return new StoreUnavailable(`EventStoreDB is unavailable: ${message}. Check the server and EVENTSTORE_URL.`);
}
