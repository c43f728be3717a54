import type { Due, ReadModel } from '#read-model';

const PAGE_SESSIONS = 256;

/** Visits every session that the read model has as due, soonest first and a page at a time. */
export async function sweep(
  readModel: ReadModel,
  kind: 'timer' | 'input',
  until: number,
  signal: AbortSignal,
  visit: (sessionId: string) => Promise<void>,
): Promise<void> {
  const faults: unknown[] = [];
  for (let after: Due | undefined; !signal.aborted;) {
    const page = await readModel.due(kind, until, after, PAGE_SESSIONS);
    // One session that cannot be loaded must not hold up the ones behind it.
    await Promise.all(page.map(({ sessionId }) => visit(sessionId).catch((error) => (faults[0] ??= error as unknown))));
    after = page[PAGE_SESSIONS - 1];
    if (!after) break;
  }
  if (faults.length > 0) throw faults[0];
}
