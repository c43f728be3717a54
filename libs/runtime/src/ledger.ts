import { FORMAT_VERSION, NO_HASH, openRecord, type RecordBody, type RecordedEvent, sealRecord } from '#event-store';
import type { Parts } from './parts.js';
import { pagesOf } from './records.js';
import { isoTime } from './time.js';

/** A small stream that every process folds into memory whole. */
export class Ledger<Event extends RecordedEvent> {
  private head = { revision: 0, hash: NO_HASH };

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
        this.head = { revision: record.revision, hash: record.hash };
      }
    }
  }

  /** Appends what `decide` makes of the latest state, and decides again after a conflict. Returns whether it did. */
  async append(command: string, actor: string | undefined, decide: () => Event | undefined): Promise<boolean> {
    for (;;) {
      await this.refresh();
      const event = decide();
      if (!event) return false;
      const record = sealRecord(this.head, {
        v: FORMAT_VERSION,
        at: isoTime(this.parts.now()),
        seq: this.head.revision + 1,
        actor,
        command: { type: command },
        events: [event],
      });
      if (!(await this.parts.store.append(this.stream, record))) continue;
      await this.refresh();
      return true;
    }
  }
}
