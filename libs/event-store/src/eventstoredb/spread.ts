import type { StoredRecord } from '../port.js';
import type { RecordBody, RecordedEvent } from '../record.js';
import type { NewEvent } from './connection.js';

/** The type of the event that closes each record. It holds all of the record but its events. */
const SEAL = 'CommandRecorded';

interface Seal {
  revision: number;
  hash: string;
  /** In place of its events, their number. */
  body: Omit<RecordBody, 'events'> & { events: number };
}

export function sealOf(event: NewEvent): Seal | undefined {
  return event.type === SEAL ? (event.data as Seal) : undefined;
}

/** A record's events, each under its own type, and then its seal. */
export function spread({ revision, hash, body }: StoredRecord): NewEvent[] {
  const content = JSON.parse(body) as RecordBody;
  const seal: Seal = { revision, hash, body: { ...content, events: content.events.length } };
  return [...content.events.map(toServerEvent), { type: SEAL, data: seal }];
}

/** The hash covers the text, so an event with other members, or another order, keeps its shape as metadata. */
function toServerEvent(event: RecordedEvent): NewEvent {
  const { type, data } = event;
  return Object.keys(event).join() === 'type,data' ? event : { type, data, metadata: { ...event, data: null } };
}

/** Puts records together again. The events of one append are next to each other, in a stream and in `$all`. */
export class Gatherer {
  private events: NewEvent[] = [];

  get isBetweenRecords(): boolean {
    return this.events.length === 0;
  }

  /** The record that this event closes, if it closes one. */
  add(event: NewEvent): StoredRecord | undefined {
    const seal = sealOf(event);
    if (!seal) return void this.events.push(event);
    const events = this.events
      .slice(this.events.length - seal.body.events)
      .map(({ type, data, metadata }) => ({ ...metadata, type, data }));
    this.events = [];
    return { revision: seal.revision, body: JSON.stringify({ ...seal.body, events }), hash: seal.hash };
  }
}
