import { hash } from 'node:crypto';
import { newerFormat } from '#database/faults';
import type { StoredRecord } from './port.js';

export { newerFormat, UnreadableStore } from '#database/faults';

/** The format of a record's body. Every later release must read every earlier format. */
export const FORMAT_VERSION = 1;

/** What stands for "the hash before it" in a stream's first record. */
export const NO_HASH = '';

export interface RecordedEvent {
  type: string;
  data: object;
}

export interface RecordBody<Command = unknown, Event extends RecordedEvent = RecordedEvent> {
  v: typeof FORMAT_VERSION;
  /** The recorded time, ISO 8601 in UTC. It never goes back within a stream. */
  at: string;
  /** The seq of its first event, or the seq that comes next if it has none. */
  seq: number;
  storyline?: string;
  /** Who sent the command, as authenticated, and with which roles. */
  actor?: string;
  roles?: readonly string[];
  traceparent?: string;
  command: Command;
  /** A refusal that is remembered without an event. Of its command, only the ids and this digest are kept. */
  refusal?: { code: string; detail: string; digest: string };
  /** Always the last member, so that a store can keep the events apart and put the same text together again. */
  events: Event[];
}

export function chainHash(previousHash: string, body: string): string {
  return hash('sha256', previousHash + body);
}

/** The record that follows `previous` in its stream. */
export function sealRecord(previous: { revision: number; hash: string }, content: RecordBody): StoredRecord {
  const body = JSON.stringify(content);
  return { revision: previous.revision + 1, body, hash: chainHash(previous.hash, body) };
}

export function openRecord<Body extends RecordBody = RecordBody>(record: StoredRecord): Body {
  const body = JSON.parse(record.body) as Body;
  if (body.v > FORMAT_VERSION) throw newerFormat('A stored record', body.v, FORMAT_VERSION);
  return body;
}
