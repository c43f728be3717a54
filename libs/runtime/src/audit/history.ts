import { type EventStore, type StoredRecord, StoreUnavailable } from '#event-store';
import { pagesOf, sessionStream } from '../records.js';

class ErasedMeanwhile extends StoreUnavailable {}

/** All of a session's records. It throws rather than join the start of a history to the erasure that removed it. */
export async function* historyOf(store: EventStore, sessionId: string): AsyncGenerator<StoredRecord[]> {
  const stream = sessionStream(sessionId);
  let last = 0;
  for await (const page of pagesOf(store, stream)) {
    // A gap after a record that is still there is damage, which is for the reader to report.
    const hasGap = last > 0 && page[0]!.revision !== last + 1;
    if (hasGap && (await store.read(stream, last - 1, 1))[0]?.revision !== last) {
      throw new ErasedMeanwhile('The session was erased while it was read. Send the request again.');
    }
    yield page;
    last = page.at(-1)!.revision;
  }
}

/** For a reader of `historyOf` that has sent nothing yet. A session is erased only once. */
export function againIfErased<Result>(read: () => Promise<Result>): Promise<Result> {
  return read().catch((error: unknown) => {
    if (error instanceof ErasedMeanwhile) return read();
    throw error;
  });
}
