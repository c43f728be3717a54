import { setTimeout as sleep } from 'node:timers/promises';
import type { EventStore, LogPosition } from '#event-store';

const PAGE_RECORDS = 1_000;
const PAUSE_MS = 10;

/** Is called when its stream may have grown, or with the fault that ends the listening. */
type Listener = (fault?: Error) => void;

/** One reader of the log for all who wait on single streams. It runs only while somebody listens. */
export class StreamBell {
  private readonly listeners = new Map<string, Set<Listener>>();
  private following: AbortController | undefined;

  /** @param recent Any position that the log has reached; the later, the less there is to read. */
  constructor(
    private readonly store: EventStore,
    private readonly recent: () => Promise<LogPosition>,
  ) {}

  /** Returns the way to stop. */
  listen(stream: string, listener: Listener): () => void {
    const listeners = this.listeners.get(stream) ?? new Set();
    this.listeners.set(stream, listeners.add(listener));
    if (!this.following) void this.follow((this.following = new AbortController()).signal);
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(stream);
      if (this.listeners.size > 0) return;
      this.following?.abort();
      this.following = undefined;
    };
  }

  private async follow(signal: AbortSignal): Promise<void> {
    try {
      let position = await this.recent();
      // The position may be past an append that came after a listener's own read.
      this.ringAll();
      while (!signal.aborted) {
        const page = await this.store.readAll(position, PAGE_RECORDS);
        for (const { stream } of page.records) this.listeners.get(stream)?.forEach((listener) => listener());
        position = page.position;
        await sleep(page.atEnd ? PAUSE_MS : 0, undefined, { signal });
        if (page.atEnd) await this.store.waitForAppend(position, signal);
      }
    } catch (error) {
      if (signal.aborted) return;
      this.following = undefined;
      this.ringAll(error as Error);
    }
  }

  private ringAll(fault?: Error): void {
    for (const listeners of this.listeners.values()) for (const listener of listeners) listener(fault);
  }
}
