import { randomUUID } from 'node:crypto';
import { NO_HASH, sealRecord, type EventStore, type LogRecord, type StoredRecord } from '#event-store';

export const START = { revision: 0, hash: NO_HASH };

export const newStream = () => `session-${randomUUID()}`;

/** A record of `eventCount` events, each of which holds `text`, as its command does. */
export function recordAfter(previous: { revision: number; hash: string }, text = 'text', eventCount = 1) {
  const events = Array.from({ length: eventCount }, (_, index) => ({
    type: index % 2 ? 'JoinFired' : 'BranchEntered',
    data: { index, text },
  }));
  return sealRecord(previous, { v: 1, at: '2030-01-01T00:00:00.000Z', seq: 1, command: { text }, events });
}

/** The first records of a stream, with 0, 1, 2 and 3 events in turn. */
export function chain(length: number, text = 'text') {
  const records: StoredRecord[] = [];
  while (records.length < length) records.push(recordAfter(records.at(-1) ?? START, text, records.length % 4));
  return records;
}

export async function appendAll(store: EventStore, stream: string, records: StoredRecord[]) {
  for (const record of records) {
    if (!(await store.append(stream, record))) throw new Error(`Revision ${record.revision} conflicted.`);
  }
  return records;
}

export async function readLog(store: EventStore, after = '', pageSize = 100) {
  const records: LogRecord[] = [];
  for (let position = after; ;) {
    const page = await store.readAll(position, pageSize);
    records.push(...page.records);
    position = page.position;
    if (page.atEnd) return { records, position };
  }
}

export const inStream = (stream: string, records: StoredRecord[]) => records.map((record) => ({ stream, ...record }));
