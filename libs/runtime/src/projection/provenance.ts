import type { EventStore } from '#event-store';
import type { Progress, ReadModel } from '#read-model';
import type { Parts } from '../parts.js';

/** Empties a read model that has seen what the event store does not hold, as after a restore or a change of store. */
export async function discardIfForeign({ store, log }: Parts, readModel: ReadModel): Promise<void> {
  for (;;) {
    const live = await readModel.checkpoint('live');
    if (await holds(store, live.progress)) return;
    await readModel.restartNext();
    if (!(await readModel.promote(live, await readModel.checkpoint('next')))) continue;
    log.warn({}, 'The read model does not match the event store, and is being made again');
    await readModel.sweep();
    return readModel.scrub();
  }
}

async function holds(store: EventStore, { last, position }: Progress): Promise<boolean> {
  if (!last) return position === '';
  const [found] = await store.read(last.stream, last.revision - 1, 1);
  // A later revision in its place means that the session has been erased since.
  return found !== undefined && (found.revision > last.revision || found.hash === last.hash);
}
