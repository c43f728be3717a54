import { SideThread } from '#database';
import type { EventStoreOptions } from '#event-store';
import type { Checkpoint, ReadModel, Role } from '#read-model';
import type { Parts } from '../parts.js';
import { Follower } from './follower.js';

/** Which generation the thread follows, and how it opens the stores. */
export type Assignment = EventStoreOptions & { role: Role };

export interface Step {
  end: Checkpoint | undefined;
  /** What the step had to log. */
  errors: [fields: object, message: string][];
}

/** A step of this many records is worth another thread. */
const BUSY_RECORDS = 40;
const HEAP = { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 512 };

/** Takes a generation's steps on another thread while there is much to project. Compare-and-set makes that safe. */
export class ThreadedFollower {
  private readonly thread: SideThread<undefined, Step>;
  private local: Follower | undefined;
  private records = Infinity;

  constructor(
    private readonly parts: Parts,
    private readonly readModel: ReadModel,
    private readonly role: Role,
    { dataDir, databaseUrl, eventStoreUrl }: EventStoreOptions,
  ) {
    const assignment: Assignment = { role, dataDir, databaseUrl, eventStoreUrl };
    this.thread = new SideThread('libs/runtime/src/projection/follower-thread.js', assignment, HEAP);
  }

  async step(): Promise<Checkpoint | undefined> {
    // Even one page of a rebuild is too long to keep commands waiting.
    if (this.role === 'next') await this.thread.whenStarted();
    const end = await (this.thread.isReady ? this.stepOnThread() : this.stepHere());
    if (!end || end.progress.records - this.records >= BUSY_RECORDS) this.thread.noteBusy();
    this.records = end?.progress.records ?? this.records;
    return end;
  }

  close(): Promise<void> {
    return this.thread.close();
  }

  private stepHere(): Promise<Checkpoint | undefined> {
    return (this.local ??= new Follower(this.parts, this.readModel, this.role)).step();
  }

  private async stepOnThread(): Promise<Checkpoint | undefined> {
    // Its cache would keep sessions that are erased meanwhile.
    this.local = undefined;
    const step = await this.thread.call(undefined).catch(() => undefined);
    // A step that failed there is repeated here, where its error keeps its kind.
    if (!step) return this.stepHere();
    for (const [fields, message] of step.errors) this.parts.log.error(fields, message);
    return step.end;
  }
}
