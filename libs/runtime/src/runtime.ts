import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import type { Storylines } from '#api';
import type { Limits } from '#engine';
import { type EventStore, type EventStoreOptions, openEventStore } from '#event-store';
import { openReadModel, type ReadModel } from '#read-model';
import type { Caller } from './caller.js';
import { rethrow } from './faults.js';
import { InProcess } from './in-process.js';
import type { KeyRing } from './keys.js';
import { Services, type Settings } from './services.js';
import { repeat } from './workers/repeat.js';

export type RuntimeOptions = EventStoreOptions & Settings;

const ERASURE_POLL_MS = 60_000;
/** A timer counts as overdue once it has missed the second that it is promised. */
const OVERDUE_MS = 1_000;
const MOST_OVERDUE_COUNTED = 10_000;

/** One process's hold on the stores. It owns them, and closes them. */
export class Runtime {
  readonly services: Services;
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>[] = [];
  private closing: Promise<void> | undefined;

  constructor(
    readonly store: EventStore,
    private readonly readModel: ReadModel,
    options: Settings | RuntimeOptions = {},
  ) {
    setMaxListeners(0, this.stopping.signal);
    this.services = new Services(store, readModel, options, this.stopping.signal);
  }

  get keys(): KeyRing {
    return this.services.keys;
  }

  get limits(): Limits {
    return this.services.parts.limits;
  }

  as(caller: Caller): Storylines {
    return new InProcess(this.services, caller);
  }

  /** Keeps the read model following the log. */
  startProjector(): void {
    const { projector, erasure, parts } = this.services;
    const { signal } = this.stopping;
    this.running.push(
      // It has logged why it stopped, and `health` tells it from then on.
      projector.run(signal).catch(() => undefined),
      repeat('Finishing erasures', ERASURE_POLL_MS, parts.log, signal, () => erasure.finish()),
    );
  }

  /** Fires timers, and judges messages that a crash left behind. A projector must be running somewhere. */
  startWorkers(): void {
    const { timers, judging } = this.services;
    this.running.push(timers.run(this.stopping.signal));
    if (judging) this.running.push(judging.run(this.readModel));
  }

  /** Projects all that was acknowledged before this call, whether or not a projector is running. */
  catchUp(): Promise<void> {
    return this.services.projector.catchUp().catch(rethrow);
  }

  async health(): Promise<{ store: boolean; projector: boolean }> {
    const { catalog, projector } = this.services;
    const [read] = await Promise.allSettled([catalog.ledger.refresh()]);
    return { store: read.status === 'fulfilled', projector: projector.healthy };
  }

  async gauges(): Promise<{ lagMs: number; overdueTimers: number; queuedCommands: number }> {
    const { projector, lanes, parts } = this.services;
    const [lagMs, overdue] = await Promise.all([
      projector.lagMs(),
      this.readModel.due('timer', parts.now() - OVERDUE_MS, undefined, MOST_OVERDUE_COUNTED),
    ]).catch(rethrow);
    return { lagMs, overdueTimers: overdue.length, queuedCommands: lanes.queued };
  }

  /** Finishes the commands that it has accepted. */
  close(): Promise<void> {
    return (this.closing ??= this.stop());
  }

  private async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.allSettled(this.running);
    await this.services.lanes.close();
    await this.services.projector.close();
    await this.readModel.close();
    await this.store.close();
  }
}

export async function openRuntime(given: RuntimeOptions): Promise<Runtime> {
  // Files are opened again later, by when the host may have changed its working folder.
  const options = { ...given, dataDir: resolve(given.dataDir) };
  const store = await openEventStore(options);
  try {
    return new Runtime(store, await openReadModel(options), options);
  } catch (error) {
    await store.close();
    throw error;
  }
}
