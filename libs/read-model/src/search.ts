import type { Statement } from './driver.js';
import type { Search } from './port.js';
import { BLOCK_IDS, GENERATION_IDS, generationOf, indexKey, MARKS, SESSIONS } from './schema.js';

const PLACE = `CAST(id % ${BLOCK_IDS} AS integer)`;

const HAS_TERM = `(SELECT bits FROM ${MARKS} WHERE generation = first.generation AND term = ? AND block = first.block)`;

// The `+` drops the column's affinity, with which SQLite would not use an index on an expression.
const IS_IDLE = `(
  SELECT CAST(sum(CAST(1 AS bigint) << ${PLACE}) AS bigint) FROM ${SESSIONS}
  WHERE id / ${BLOCK_IDS} = +first.block AND idle_at <= ?)`;

/**
 * Walks the blocks of the first term, newest first, and ANDs each with the other filters until a page is full.
 * Subqueries leave a planner no other way to do it, whatever its statistics say.
 */
export function searchStatement({ terms, idleSince, beforeSerial = GENERATION_IDS, limit }: Search): Statement {
  const [first = '', ...others] = terms.map(indexKey);
  const marked = ['first.bits', ...others.map(() => HAS_TERM)].join(' & ');
  // Idleness costs the most to find out, so it is asked only of blocks that pass the rest.
  const [bits, values] =
    idleSince === undefined
      ? [marked, others]
      : [`CASE WHEN ${marked} <> 0 THEN ${marked} & ${IS_IDLE} END`, [...others, ...others, idleSince]];
  const end = `(${generationOf('live')} * ${GENERATION_IDS} + CAST(? AS bigint))`;
  const sql = `
    SELECT id % ${GENERATION_IDS} AS serial, session_id, state FROM ${SESSIONS} WHERE id IN (
      SELECT id FROM (
        SELECT block, ${bits} AS bits FROM ${MARKS} AS first
        WHERE generation = ${generationOf('live')} AND term = ? AND block <= ${end} / ${BLOCK_IDS} AND ${bits} <> 0
        ORDER BY block DESC LIMIT CAST(? AS integer)
      ) AS found CROSS JOIN ${SESSIONS}
      WHERE id BETWEEN block * ${BLOCK_IDS} AND block * ${BLOCK_IDS} + ${BLOCK_IDS - 1}
      AND (bits >> ${PLACE}) & 1 = 1 AND id + 0 < ${end}
      ORDER BY id + 0 DESC LIMIT CAST(? AS integer)
    ) ORDER BY id DESC`;
  // One block more than the limit: all that the first one holds may be on the page before.
  return [sql, [...values, first, beforeSerial, ...values, limit + 1, beforeSerial, limit]];
}
