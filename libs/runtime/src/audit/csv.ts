import { stringify } from 'csv-stringify/sync';
import type { SessionEvent } from '#engine';
import { type EventStore, openRecord } from '#event-store';
import { eventsOf, type SessionRecord } from '../records.js';
import { historyOf } from './history.js';

type Cells = Partial<Record<'branch' | 'node' | 'exit' | 'reason', string | null>>;

/** Each column, from an event, the text members of its data, and the reason on its command. */
const COLUMNS: Record<string, (event: SessionEvent, cells: Cells, reason: string | undefined) => unknown> = {
  session_id: (event) => event.session_id,
  seq: (event) => event.seq,
  at: (event) => event.at,
  activity: ({ type }, { branch, exit, node }) =>
    `${type} ${(type.startsWith('Branch') ? branch : (exit ?? node)) ?? ''}`.trimEnd(),
  type: (event) => event.type,
  storyline: (event) => event.storyline,
  branch: (_, cells) => cells.branch,
  node: (_, cells) => cells.node,
  exit: (_, cells) => cells.exit,
  actor: (event) => event.actor,
  actor_verified: (event) => (event.actor_verified ? 'yes' : 'no'),
  claimed_actor: (event) => event.claimed_actor,
  reason: (_, cells, reason) => cells.reason ?? reason,
  command_id: (event) => event.command_id,
  data: (event) => event.data,
  hash: (event) => event.hash,
};
const READERS = Object.values(COLUMNS);

function rowsOf(record: SessionRecord, hash: string): unknown[][] {
  const reason = 'reason' in record.command ? record.command.reason : undefined;
  return eventsOf(record, hash).map((event) => READERS.map((read) => read(event, event.data as Cells, reason)));
}

/** One row for each event. The BOM tells Excel that it is UTF-8, and no cell can be read as a formula. */
export async function* writeCsv(store: EventStore, sessionId: string): AsyncGenerator<string> {
  const options = { escape_formulas: true, record_delimiter: '\r\n', quoted_match: /[\r\n;\t]/ };
  yield stringify([Object.keys(COLUMNS)], { ...options, bom: true });
  for await (const page of historyOf(store, sessionId)) {
    const rows = page.flatMap((stored) => rowsOf(openRecord<SessionRecord>(stored), stored.hash));
    yield stringify(rows, options);
  }
}
