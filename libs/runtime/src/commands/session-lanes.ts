import { LRUCache } from 'lru-cache';
import { Unavailable } from '#api';
import type { EventStore } from '#event-store';
import { shuttingDown } from '../faults.js';
import { SessionStream } from './session-stream.js';

const CACHE_BYTES = 32_000_000;
/** Also bounds how long a session that another process erased can stay in this one's memory. */
const IDLE_MS = 60_000;

/**
 * Runs work on each session one piece at a time, in call order, and keeps hot sessions in memory.
 * This is only for speed: the store's revision check is what keeps processes from clashing.
 */
export class SessionLanes {
  /** A Map keeps what was removed from it alive until a full collection, so it holds boxes that are emptied. */
  private readonly lanes = new Map<string, { tail?: Promise<unknown> }>();
  private readonly cache = new LRUCache<string, SessionStream>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (stream) => stream.weightBytes,
    ttl: IDLE_MS,
    ttlResolution: 1_000,
  });
  private readonly sweeper = setInterval(() => this.cache.purgeStale(), IDLE_MS).unref();
  private isClosed = false;
  queued = 0;

  constructor(
    private readonly store: EventStore,
    private readonly maxQueued: number,
  ) {}

  /** If earlier work in the lane fails, this fails with it, so that a retry of both keeps their order. */
  run<Result>(sessionId: string, work: (stream: SessionStream) => Promise<Result>): Promise<Result> {
    if (this.isClosed) return Promise.reject(shuttingDown());
    if (this.queued >= this.maxQueued) {
      return Promise.reject(new Unavailable('overloaded', 'Too many commands are waiting. Send this one again soon.'));
    }
    this.queued++;
    const lane = this.lanes.get(sessionId) ?? {};
    const before = lane.tail;
    const tail = before ? before.then(() => this.withStream(sessionId, work)) : this.withStream(sessionId, work);
    const leave = (): void => {
      this.queued--;
      if (lane.tail !== tail) return;
      lane.tail = undefined;
      this.lanes.delete(sessionId);
    };
    lane.tail = tail;
    this.lanes.set(sessionId, lane);
    tail.then(leave, leave);
    return tail;
  }

  /** Finishes the work that it has accepted. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.sweeper);
    await Promise.allSettled(Array.from(this.lanes.values(), async ({ tail }) => tail));
  }

  /** The stream is out of the cache while it is worked on. After a fault its state is unknown, and it stays out. */
  private async withStream<Result>(id: string, work: (stream: SessionStream) => Promise<Result>): Promise<Result> {
    const stream = this.cache.get(id) ?? new SessionStream(this.store, id);
    this.cache.delete(id);
    const result = await work(stream);
    if (stream.session.status === 'active') this.cache.set(id, stream);
    return result;
  }
}
