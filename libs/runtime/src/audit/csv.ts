import { stringify } from 'csv-stringify/sync';
import { type EventStore, openRecord } from '#event-store';
import { eventsOf, pagesOf, type SessionRecord, sessionStream } from '../records.js';

const COLUMNS = [
  ...['session_id', 'seq', 'at', 'activity', 'type', 'storyline', 'branch', 'node', 'exit'],
  ...['actor', 'actor_verified', 'claimed_actor', 'reason', 'command_id', 'data', 'hash'],
];

function rowsOf(record: SessionRecord, hash: string): object[] {
  const given = 'reason' in record.command ? record.command.reason : undefined;
  return eventsOf(record, hash).map((event) => {
    const { branch, node, exit, reason } = event.data as Partial<Record<string, string | null>>;
    const about = event.type.startsWith('Branch') ? branch : (exit ?? node);
    const activity = about ? `${event.type} ${about}` : event.type;
    const actor_verified = event.actor_verified ? 'yes' : 'no';
    return { ...event, activity, branch, node, exit, actor_verified, reason: reason ?? given };
  });
}

/** One row for each event. The BOM tells Excel that it is UTF-8, and no cell can be read as a formula. */
export async function* writeCsv(store: EventStore, sessionId: string): AsyncGenerator<string> {
  const options = { columns: COLUMNS, escape_formulas: true, record_delimiter: '\r\n', quoted_match: /[\r\n;\t]/ };
  yield stringify([], { ...options, header: true, bom: true });
  for await (const page of pagesOf(store, sessionStream(sessionId))) {
    const rows = page.flatMap((stored) => rowsOf(openRecord<SessionRecord>(stored), stored.hash));
    yield stringify(rows, options);
  }
}
