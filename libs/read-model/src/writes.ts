import type { Dialect, Value, Write } from './driver.js';
import type { Changes } from './port.js';
import { BLOCK_IDS, COUNTERS, GENERATION_IDS, indexKey, MARKS, SESSIONS } from './schema.js';

const BITS = Array.from({ length: BLOCK_IDS }, (_, place) => 2 ** place);

/** Gives the statements that make a batch's changes to a generation. */
export function writerFor(dialect: Dialect): (generation: number, changes: Changes) => Write[] {
  const removeSessions = `DELETE FROM ${SESSIONS} WHERE id IN (${dialect.rows('bigint')})`;
  const putSessions = `
    INSERT INTO ${SESSIONS}
    ${dialect.rows('bigint', 'bigint', 'text', 'bigint', 'bigint', 'bigint', 'bigint', 'text', 'text', 'text')}
    ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, idle_at = excluded.idle_at,
      timer_at = excluded.timer_at, input_at = excluded.input_at,
      state = excluded.state, tally = excluded.tally, data = coalesce(excluded.data, ${SESSIONS}.data)`;
  const addMarks = `
    INSERT INTO ${MARKS} ${dialect.rows('bigint', 'text', 'bigint', 'bigint')}
    ON CONFLICT (generation, term, block) DO UPDATE SET bits = ${MARKS}.bits + excluded.bits`;
  const removeEmptyMarks = `
    DELETE FROM ${MARKS} WHERE (generation, term, block) IN (${dialect.rows('bigint', 'text', 'bigint')}) AND bits = 0`;
  const addCounts = `
    INSERT INTO ${COUNTERS} ${dialect.rows('bigint', 'text', 'text', 'text', 'bigint')}
    ON CONFLICT (generation, storyline, counter) DO UPDATE SET total = ${COUNTERS}.total + excluded.total`;

  return (generation, { removed, rows, marks, counts }) => {
    const base = generation * GENERATION_IDS;
    const sessions = rows.map(({ serial, sessionId, revision, idleAt, timerAt, inputAt, state, tally, data }) => {
      return [base + serial, generation, sessionId, revision, idleAt, timerAt, inputAt, state, tally, data ?? null];
    });
    const blocks = blockChanges(generation, marks);
    const counters = counts.map(([storyline, name, change]): Value[] => {
      return [generation, indexKey(storyline), indexKey(name), JSON.stringify(name), change];
    });
    return [
      [removeSessions, removed.map((serial) => [base + serial])],
      [putSessions, sessions],
      [addMarks, blocks],
      [removeEmptyMarks, blocks.filter(([, , , change]) => change < 0).map((block) => block.slice(0, 3))],
      [addCounts, counters],
    ];
  };
}

type BlockChange = [generation: number, term: string, block: number, change: number];

/** A bit is only ever set when it is clear and cleared when it is set, so adding and subtracting it is enough. */
function blockChanges(generation: number, marks: Changes['marks']): BlockChange[] {
  const terms = new Map<string, Map<number, number>>();
  for (const [term, serial, change] of marks) {
    let blocks = terms.get(term);
    if (!blocks) terms.set(term, (blocks = new Map<number, number>()));
    const block = Math.floor(serial / BLOCK_IDS);
    blocks.set(block, (blocks.get(block) ?? 0) + change * BITS[serial % BLOCK_IDS]!);
  }
  const firstBlock = (generation * GENERATION_IDS) / BLOCK_IDS;
  const changes: BlockChange[] = [];
  for (const [term, blocks] of terms) {
    const key = indexKey(term);
    for (const [block, change] of blocks) changes.push([generation, key, firstBlock + block, change]);
  }
  return changes;
}
