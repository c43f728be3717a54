import { randomUUID } from 'node:crypto';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Driver, Statement } from './driver.js';
import type { Changes, Checkpoint, Due, ListedRow, Progress, ReadModel, Role, Search, SessionRow } from './port.js';
import {
  CHECKPOINTS,
  COUNTERS,
  GENERATION_IDS,
  generationOf,
  indexKey,
  MARKS,
  NO_PROGRESS,
  SESSIONS,
} from './schema.js';
import { searchStatement } from './search.js';
import { writerFor } from './writes.js';

const SWEPT_ROWS = 1_000;

const RESTART_NEXT = `
  UPDATE ${CHECKPOINTS} SET generation = generation + 1, stamp = '', progress = '${NO_PROGRESS}' WHERE role = 'next'`;
const UNMOVED = 'generation = ? AND stamp = ?';

type Row<Column extends string> = Record<Column, string>;

/** Generations only count up, so one that is below the next and is not live is dead for good. */
export class SqlReadModel implements ReadModel {
  private readonly writesOf: ReturnType<typeof writerFor>;

  constructor(private readonly driver: Driver) {
    this.writesOf = writerFor(driver.dialect);
  }

  async checkpoint(role: Role): Promise<Checkpoint> {
    const [row] = await this.driver.query<Row<keyof Checkpoint>>(
      `SELECT generation, stamp, progress FROM ${CHECKPOINTS} WHERE role = ?`,
      [role],
    );
    return { generation: Number(row!.generation), stamp: row!.stamp, progress: JSON.parse(row!.progress) as Progress };
  }

  async commit(from: Checkpoint, progress: Progress, changes: Changes): Promise<Checkpoint | undefined> {
    const { generation } = from;
    const stamp = randomUUID();
    const move: Statement = [
      `UPDATE ${CHECKPOINTS} SET stamp = ?, progress = ? WHERE ${UNMOVED} RETURNING role`,
      [stamp, JSON.stringify(progress), generation, from.stamp],
    ];
    const isWritten = await this.driver.transact([move], this.writesOf(generation, changes));
    return isWritten ? { generation, stamp, progress } : undefined;
  }

  async restartNext(): Promise<void> {
    await this.driver.query(`${RESTART_NEXT} RETURNING role`, []);
  }

  promote(live: Checkpoint, next: Checkpoint): Promise<boolean> {
    const release: Statement = [`${RESTART_NEXT} AND ${UNMOVED} RETURNING role`, [next.generation, next.stamp]];
    // A new stamp fails the commit of another rebuild, which may have read its rows from the empty next.
    const replace: Statement = [
      `UPDATE ${CHECKPOINTS} SET generation = ?, stamp = ?, progress = ? WHERE role = 'live' AND ${UNMOVED} RETURNING role`,
      [next.generation, randomUUID(), JSON.stringify(next.progress), live.generation, live.stamp],
    ];
    return this.driver.transact([release, replace], []);
  }

  async sweep(): Promise<void> {
    // The next is read first: if it goes live in between, it is still not among the dead.
    const { generation: next } = await this.checkpoint('next');
    const { generation: live } = await this.checkpoint('live');
    for (const [from, to] of [[0, Math.min(live, next)] as const, [live + 1, next] as const]) {
      await this.deleteRange(SESSIONS, 'id', 'id', from * GENERATION_IDS, to * GENERATION_IDS);
      await this.deleteRange(MARKS, 'generation, term, block', 'generation', from, to);
      await this.deleteRange(COUNTERS, 'generation, storyline, counter', 'generation', from, to);
    }
  }

  scrub(): Promise<void> {
    return this.driver.scrub();
  }

  async rows(role: Role, sessionIds: string[]): Promise<SessionRow[]> {
    const rows = await this.driver.query<Row<'serial' | 'session_id' | 'revision' | 'state' | 'tally' | 'data'>>(
      `SELECT id % ${GENERATION_IDS} AS serial, session_id, revision, state, tally, data FROM ${SESSIONS}
      WHERE generation = ${generationOf(role)} AND session_id ${this.driver.dialect.amongStrings}`,
      [JSON.stringify(sessionIds)],
    );
    return rows.map(({ serial, session_id: sessionId, revision, state, tally, data }) => {
      return { serial: Number(serial), sessionId, revision: Number(revision), state, tally, data };
    });
  }

  async search(search: Search): Promise<ListedRow[]> {
    const rows = await this.driver.query<Row<'serial' | 'session_id' | 'state'>>(...searchStatement(search));
    return rows.map(({ serial, session_id: sessionId, state }) => ({ serial: Number(serial), sessionId, state }));
  }

  async counters(storyline: string): Promise<[counter: string, count: number][]> {
    const rows = await this.driver.query<Row<'name' | 'total'>>(
      `SELECT name, total FROM ${COUNTERS} WHERE generation = ${generationOf('live')} AND storyline = ? AND total <> 0`,
      [indexKey(storyline)],
    );
    return rows.map(({ name, total }) => [JSON.parse(name) as string, Number(total)]);
  }

  async due(kind: 'timer' | 'input', until: number, after: Due | undefined, limit: number): Promise<Due[]> {
    const at = `${kind}_at`;
    const rows = await this.driver.query<Row<'session_id' | 'at'>>(
      `SELECT session_id, ${at} AS at FROM ${SESSIONS}
      WHERE generation = ${generationOf('live')} AND ${at} <= ? AND (${at}, session_id) > (?, ?)
      ORDER BY ${at}, session_id LIMIT CAST(? AS integer)`,
      [
        Math.floor(Math.min(until, Number.MAX_SAFE_INTEGER)),
        after?.at ?? Number.MIN_SAFE_INTEGER,
        after?.sessionId ?? '',
        limit,
      ],
    );
    return rows.map((row) => ({ sessionId: row.session_id, at: Number(row.at) }));
  }

  close(): Promise<void> {
    return this.driver.close();
  }

  private async deleteRange(table: string, key: string, column: string, from: number, to: number): Promise<void> {
    const sql = `
      DELETE FROM ${table} WHERE (${key}) IN (
        SELECT ${key} FROM ${table} WHERE ${column} >= ? AND ${column} < ? ORDER BY ${key} LIMIT ${SWEPT_ROWS}
      ) RETURNING generation`;
    while ((await this.driver.query(sql, [from, to])).length > 0) await yieldTurn();
  }
}
