import type { EventType, SessionEvent } from '#engine';
import type { EventStore } from '#event-store';
import { pagesOf } from '../records.js';
import { eventsAfter } from './event-pages.js';
import type { StreamBell } from './stream-bell.js';

const ENDINGS = new Set<EventType>(['SessionCompleted', 'SessionAborted', 'SessionCancelled', 'SessionErased']);

/** A watcher reads its own stream at its own pace, so a slow one holds up nobody and nothing piles up for it. */
export async function* watchStream(
  store: EventStore,
  bell: StreamBell,
  stream: string,
  { after, revision }: { after: number; revision: number },
  signal: AbortSignal,
): AsyncGenerator<SessionEvent> {
  let fault: Error | undefined;
  let wake = (): void => undefined;
  const ring = (): void => wake();
  const stop = bell.listen(stream, (error) => {
    fault ??= error;
    wake();
  });
  signal.addEventListener('abort', ring);
  try {
    while (!signal.aborted) {
      if (fault) throw fault;
      // Made before the read, so that an append during it is not missed.
      const rung = new Promise<void>((resolve) => (wake = resolve));
      for await (const page of pagesOf(store, stream, revision)) {
        for (const record of page) {
          const events = eventsAfter(record, 0);
          for (const event of events) {
            if (signal.aborted) return;
            if (event.seq > after) yield event;
          }
          if (events.some(({ type }) => ENDINGS.has(type))) return;
          revision = record.revision;
        }
      }
      await rung;
    }
  } finally {
    signal.removeEventListener('abort', ring);
    stop();
  }
}
