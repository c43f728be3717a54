import type { Position } from '@eventstore/db-client';
import type { LogPage, LogPosition } from '../port.js';
import { PAGE_BYTES } from '../sizes.js';
import type { Connection } from './connection.js';
import { Gatherer } from './spread.js';

/**
 * A position moves past events that are not records only after this many. Saving a checkpoint is such an event: if
 * each one moved the position, a follower would save again, for ever.
 */
const PASSED_EVENTS = 1_000;

export function serverPosition(position: LogPosition): Position | undefined {
  const [commit, prepare] = position.split('/');
  return commit && prepare ? { commit: BigInt(commit), prepare: BigInt(prepare) } : undefined;
}

/** A page of the records in the streams whose names have `prefix`. It never ends inside a record. */
export async function readLog(
  connection: Connection,
  prefix: string,
  after: LogPosition,
  limit: number,
): Promise<LogPage> {
  const page: LogPage = { records: [], position: after, atEnd: false };
  const gatherer = new Gatherer();
  let bytes = 0;
  let passed = 0;
  for await (const event of connection.readAll(serverPosition(after))) {
    if (event.streamId.startsWith(prefix)) {
      if (page.records.length >= limit || bytes >= PAGE_BYTES) return page;
      const record = gatherer.add(event);
      if (!record) continue;
      page.records.push({ stream: event.streamId.slice(prefix.length), ...record });
      bytes += record.body.length;
    } else if (++passed < PASSED_EVENTS || !gatherer.isBetweenRecords) continue;
    page.position = `${event.position.commit}/${event.position.prepare}`;
    passed = 0;
  }
  return { ...page, atEnd: true };
}
