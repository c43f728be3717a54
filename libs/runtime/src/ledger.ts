import { FORMAT_VERSION, NO_HASH, openRecord, type RecordBody, type RecordedEvent, sealRecord } from '#event-store';
import { storeWentBack } from './faults.js';
import type { Parts } from './parts.js';
import { pagesOf } from './records.js';
import { isoTime } from './time.js';

/** A small stream that every process folds into memory whole. */
export class Ledger<Event extends RecordedEvent> {
  private head = { revision: 0, hash: NO_HASH, atMs: 0 };

  constructor(
    private readonly parts: Pick<Parts, 'store' | 'now'>,
    private readonly stream: string,
    private readonly apply: (event: Event, at: string) => void,
  ) {}

  /** Applies all that any process had appended before this call. */
  async refresh(): Promise<void> {
    for await (const page of pagesOf(this.parts.store, this.stream, this.head.revision)) {
      for (const record of page) {
        // Another refresh may have got there first.
        if (record.revision <= this.head.revision) continue;
        const { at, events } = openRecord<RecordBody<unknown, Event>>(record);
        for (const event of events) this.apply(event, at);
        this.head = { revision: record.revision, hash: record.hash, atMs: Date.parse(at) };
      }
    }
  }

  /** Appends what `decide` makes of the latest state, and decides again after a conflict. Returns whether it did. */
  async append(command: string, actor: string | undefined, decide: () => Event | undefined): Promise<boolean> {
    await this.refresh();
    for (;;) {
      const event = decide();
      if (!event) return false;
      const record = sealRecord(this.head, {
        v: FORMAT_VERSION,
        at: isoTime(Math.max(this.parts.now(), this.head.atMs)),
        seq: this.head.revision + 1,
        actor,
        command: { type: command },
        events: [event],
      });
      const isAppended = await this.parts.store.append(this.stream, record);
      await this.refresh();
      if (isAppended) return true;
      if (this.head.revision < record.revision) throw storeWentBack('Restart this process.');
    }
  }
}
