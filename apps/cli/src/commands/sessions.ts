import { numberFrom, type SessionPage, type SessionQuery } from '#api';
import { type StoreOptions, withStorylines } from '../connect.js';
import { printJson, printLines, printNote, tableLines } from '../print.js';
import { viewLines } from '../view-lines.js';

type Filter = 'storyline' | 'version' | 'status' | 'subject' | 'node' | 'waitingOn' | 'idleSince' | 'limit' | 'cursor';
type Options = StoreOptions & Partial<Record<Filter, string>> & { json?: boolean };

const MOST_NAMES = 5;

function few(names: string[]): string {
  const more = names.length - MOST_NAMES;
  return names.slice(0, MOST_NAMES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function queryOf({ data, url, json, waitingOn, idleSince, version, limit, ...same }: Options): SessionQuery {
  const numbers = { version: numberFrom(version), limit: numberFrom(limit) };
  return { ...same, ...numbers, waiting_on: waitingOn, idle_since: idleSince } as SessionQuery;
}

function printPage({ sessions, next_cursor, lag_ms }: SessionPage): void {
  const rows = sessions.map((it) => [
    it.session_id,
    `${it.storyline} v${it.version}`,
    it.status,
    it.subject ?? '',
    it.updated_at,
    few(it.nodes),
    few(it.waiting_on),
  ]);
  const heading = ['SESSION', 'STORYLINE', 'STATUS', 'SUBJECT', 'UPDATED', 'ON', 'WAITING ON'];
  printLines(...(rows.length === 0 ? ['No sessions match.'] : tableLines([heading, ...rows])));
  if (next_cursor !== null) printNote(`For more, add: --cursor ${next_cursor}`);
  if (lag_ms >= 1000) printNote(`This list is ${Math.round(lag_ms / 1000)} s behind.`);
}

/** `storylines sessions [SESSION_ID]`. */
export async function run(sessionId: string | undefined, options: Options): Promise<number> {
  if (sessionId === undefined) {
    const page = await withStorylines(options, { lists: true }, (it) => it.listSessions(queryOf(options)));
    (options.json ? printJson : printPage)(page);
  } else {
    const view = await withStorylines(options, {}, (it) => it.getSession(sessionId));
    if (options.json) printJson(view);
    else printLines(viewLines(view));
  }
  return 0;
}
