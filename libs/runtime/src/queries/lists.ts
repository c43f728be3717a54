import type { z } from 'zod';
import type { SessionPage, SessionQuerySchema, SessionSummary } from '#api';
import { Refusal, type SessionStatus } from '#engine';
import type { ListedRow, ReadModel } from '#read-model';
import { sessionWithoutData } from '../projection/rows.js';
import { ANY_SESSION, nodesOf, term, type TermKind, waitsOf } from '../projection/terms.js';
import { isoTime } from '../time.js';

export type ListQuery = z.output<typeof SessionQuerySchema>;

const DEFAULT_LIMIT = 50;
const RAREST_FIRST: TermKind[] = ['subject', 'waiting_on', 'node', 'status', 'storyline', 'version', 'agent'];

export async function listSessions(
  readModel: ReadModel,
  query: ListQuery,
  agent: string | undefined,
): Promise<Omit<SessionPage, 'lag_ms'>> {
  const { idle_since: idleSince, limit = DEFAULT_LIMIT, cursor } = query;
  const filters = { ...query, agent, status: query.status ?? (idleSince && 'active') };
  const [first = ANY_SESSION, ...others] = RAREST_FIRST.flatMap((kind) => {
    const value = filters[kind];
    return value === undefined ? [] : term(kind, value);
  });
  const rows = await readModel.search({
    terms: [first, ...others],
    idleSince: idleSince === undefined ? undefined : Date.parse(idleSince),
    beforeSerial: cursor === undefined ? undefined : serialOf(cursor),
    limit: limit + 1,
  });
  const nextCursor = rows.length > limit ? `s${rows[limit - 1]!.serial}` : null;
  return { sessions: rows.slice(0, limit).map(summaryOf), next_cursor: nextCursor };
}

function serialOf(cursor: string): number {
  if (/^s[1-9]\d{0,9}$/.test(cursor)) return Number(cursor.slice(1));
  throw new Refusal(
    'invalid_request',
    'cursor is not the next_cursor of a page. Send that value unchanged, or leave it out for the first page.',
  );
}

function summaryOf(row: ListedRow): SessionSummary {
  const session = sessionWithoutData(row);
  return {
    session_id: session.id,
    storyline: session.storyline,
    version: session.version,
    status: session.status as SessionStatus,
    ...(session.subject !== undefined && { subject: session.subject }),
    seq: session.seq,
    started_at: isoTime(session.startedAt),
    updated_at: isoTime(session.updatedAt),
    nodes: nodesOf(session),
    waiting_on: waitsOf(session),
  };
}
