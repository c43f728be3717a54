import { BrokenHistory, evolve, Journal, type Session, splitAddress, withoutItemKeys } from '#engine';
import type { SessionRecord } from '../records.js';

export function isTombstone({ events }: SessionRecord): boolean {
  return events[0]?.type === 'SessionErased';
}

/**
 * Applies a record whole, or throws and changes nothing. It returns the counters that the record adds one to:
 * `took BRANCH MS` for each completed branch, and `last BRANCH` for each join that a completion fired.
 */
export function advance(session: Session, record: SessionRecord): string[] {
  const at = Date.parse(record.at);
  if (Number.isNaN(at)) throw new BrokenHistory('A record has no valid time.');
  // The records before a tombstone may be gone already.
  if (record.events.length > 0 && record.seq !== session.seq + 1 && !isTombstone(record)) {
    throw new BrokenHistory('A record does not follow the one before it.');
  }
  const journal = new Journal();
  const counters: string[] = [];
  let completed: string[] = [];
  try {
    for (const event of record.events) {
      if ((session.status === 'new') !== (event.type === 'SessionStarted') && event.type !== 'SessionErased') {
        throw new BrokenHistory('A session must start once, with its first event.');
      }
      if (
        (event.type === 'SessionStarted' || event.type === 'SessionErased') &&
        typeof event.data.storyline !== 'string'
      ) {
        throw new BrokenHistory('An event names no storyline.');
      }
      evolve(session, event, at, journal);
      if (event.type === 'BranchCompleted') {
        const { branch } = event.data;
        const tookMs = at - session.branches.get(branch)!.enteredAt;
        counters.push(`took ${withoutItemKeys(branch)} ${tookMs < 1000 ? tookMs : Number(tookMs.toPrecision(3))}`);
        completed.push(branch);
      } else if (event.type === 'JoinFired') {
        const isOfFork = (branch: string): boolean => splitAddress(branch).owner === event.data.branch;
        const last = completed.findLast(isOfFork);
        if (last !== undefined) counters.push(`last ${withoutItemKeys(last)}`);
        completed = completed.filter((branch) => !isOfFork(branch));
      }
    }
    return counters;
  } catch (error) {
    journal.undo();
    throw error;
  }
}
