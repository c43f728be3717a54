import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Rebuilt } from '#api';
import { type EventStoreOptions, type LogPosition, openRecord, type StoredRecord, UnreadableStore } from '#event-store';
import type { ReadModel, Role } from '#read-model';
import { faultFields, shuttingDown } from '../faults.js';
import type { Parts } from '../parts.js';
import { pause } from '../pause.js';
import { Follower } from './follower.js';
import { discardIfForeign } from './provenance.js';
import { ThreadedFollower } from './threaded-follower.js';

/** Under load, a batch starts this long after the one before. The longer, the fewer times a session is written. */
const BATCH_INTERVAL_MS = 60;
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 2_000;

/** Keeps the read model up with the log. Any number may run on one read model, in any number of processes. */
export class Projector {
  private turn: Promise<unknown> = Promise.resolve();
  private queued: Promise<LogPosition | undefined> | undefined;
  private checked: Promise<void> | undefined;
  private fault: string | undefined;
  private isClosed = false;
  private readonly threaded = new Set<ThreadedFollower>();
  private readonly live: Follower | ThreadedFollower;

  /** @param stores How another thread can open the stores. A rebuild always takes one; live steps need `threads`. */
  constructor(
    private readonly parts: Parts,
    private readonly readModel: ReadModel,
    private readonly stores?: EventStoreOptions,
  ) {
    this.live = this.followerOf('live');
  }

  /** False from a fault in `run` until its next success. */
  get healthy(): boolean {
    return this.fault === undefined;
  }

  /** Follows the log until `signal` aborts. It rejects only if this release cannot read the store. */
  async run(signal: AbortSignal): Promise<void> {
    for (let retryMs = FIRST_RETRY_MS; !signal.aborted;) {
      try {
        const startedMs = performance.now();
        const end = await this.step();
        if (!this.healthy) this.parts.log.info({}, 'The projector is working again');
        [this.fault, retryMs] = [undefined, FIRST_RETRY_MS];
        if (end === undefined) continue;
        await pause(Math.max(0, startedMs + BATCH_INTERVAL_MS - performance.now()), signal);
        await this.parts.store.waitForAppend(end, signal);
      } catch (error) {
        const { message } = error as Error;
        const isNew = message !== this.fault;
        this.fault = message;
        if (error instanceof UnreadableStore) {
          this.parts.log.error({ fault: message }, 'The projector has stopped');
          throw error;
        }
        if (isNew) this.parts.log.warn(faultFields(error), 'The projector failed and will try again');
        // A store that was away may have come back from a backup.
        this.checked = undefined;
        await pause(retryMs, signal);
        retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
      }
    }
  }

  /** On return, everything that was acknowledged before the call is projected. */
  async catchUp(): Promise<void> {
    while ((await this.step()) === undefined);
  }

  /** Resolves once the read model is known to come from this event store. Nothing may read it before. */
  trusted(): Promise<void> {
    return (this.checked ??= discardIfForeign(this.parts, this.readModel).catch((error: unknown) => {
      this.checked = undefined;
      throw error;
    }));
  }

  /**
   * Fills a new generation, then switches to it. An erasure or a later rebuild abandons that generation, and this
   * rebuild goes on with the one that takes its place.
   */
  async rebuild(): Promise<Rebuilt> {
    const { readModel } = this;
    await this.trusted();
    await readModel.restartNext();
    const { generation } = await readModel.checkpoint('next');
    await readModel.sweep();
    const next = this.followerOf('next');
    // The live checkpoint is read before the last page and must not move after, so no query goes back in time.
    const finish = async (): Promise<boolean> => {
      const live = await readModel.checkpoint('live');
      if (live.generation >= generation) return true;
      const end = await next.step();
      return end !== undefined && readModel.promote(live, end);
    };
    try {
      do await yieldTurn();
      while (!(await next.step()) || !(await this.inTurn(finish)));
    } finally {
      if (next instanceof ThreadedFollower) await this.release(next);
    }
    await readModel.sweep();
    const { records, events } = (await readModel.checkpoint('live')).progress;
    return { records, events };
  }

  /** Call it once erased sessions' streams are truncated. On return, nothing of them is left in the read model. */
  async purge(): Promise<void> {
    // First, so that a rebuild which has read the content cannot go live after the catching up.
    await this.readModel.restartNext();
    await this.catchUp();
    await this.readModel.sweep();
    await this.readModel.scrub();
  }

  /** The age of the oldest record that is not projected yet, and 0 only if there is none. */
  async lagMs(): Promise<number> {
    await this.trusted();
    const { progress } = await this.readModel.checkpoint('live');
    const { records, atEnd } = await this.parts.store.readAll(progress.position, 1);
    if (!records[0]) return atEnd ? 0 : 1;
    return Math.max(1, this.parts.now() - timeOf(records[0]) || 0);
  }

  /** Ends its threads. A rebuild that is under way then fails when the stores close. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(Array.from(this.threaded, (follower) => this.release(follower)));
  }

  private followerOf(role: Role): Follower | ThreadedFollower {
    if (this.isClosed) throw shuttingDown();
    const { parts, readModel, stores } = this;
    if (!stores || (role === 'live' && !stores.threads)) return new Follower(parts, readModel, role);
    const follower = new ThreadedFollower(parts, readModel, role, stores);
    this.threaded.add(follower);
    return follower;
  }

  private async release(follower: ThreadedFollower): Promise<void> {
    await follower.close();
    this.threaded.delete(follower);
  }

  /** Gives the end of the log if it got there. Callers share a step only while it has not begun. */
  private step(): Promise<LogPosition | undefined> {
    return (this.queued ??= this.inTurn(async () => {
      // Answers that are ready go out first.
      await yieldTurn();
      this.queued = undefined;
      await this.trusted();
      return (await this.live.step())?.progress.position;
    }));
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }
}

function timeOf(record: StoredRecord): number {
  try {
    return Date.parse(openRecord(record).at);
  } catch {
    return NaN;
  }
}
