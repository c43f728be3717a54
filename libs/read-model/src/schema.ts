import { hash } from 'node:crypto';
import type { Schema } from '#database';
import type { Dialect } from './driver.js';
import type { Progress } from './port.js';

export const CHECKPOINTS = 'storylines_read_checkpoints';
export const SESSIONS = 'storylines_read_sessions';
export const MARKS = 'storylines_read_marks';
export const COUNTERS = 'storylines_read_counters';
export const TABLES = [CHECKPOINTS, SESSIONS, MARKS, COUNTERS];

/** A session's `id` is its generation times this, plus its serial, so that new rows go at the table's end. */
export const GENERATION_IDS = 10_000_000_000;

/** The sessions in one row of marks. JavaScript adds that many bits exactly. */
export const BLOCK_IDS = 50;

export const NO_PROGRESS = JSON.stringify({ position: '', serial: 0, records: 0, events: 0 } satisfies Progress);

/** Raise it whenever the tables change, or what the projector puts in them, the engine's snapshot included. */
const LAYOUT = 3;

/**
 * Marks are a bitmap index: for each term and each block of neighbouring ids, one bit for each session that has the
 * term. A batch changes a few such rows however many sessions it moves, and filters combine by AND, a block at a time.
 */
export function schemaFor({ rowKey, bytewiseText, keyOnly }: Dialect): Schema {
  const sql = `
    CREATE TABLE ${CHECKPOINTS} (
      role text PRIMARY KEY, generation bigint NOT NULL, stamp text NOT NULL, progress text NOT NULL
    ) ${keyOnly};
    INSERT INTO ${CHECKPOINTS} VALUES ('live', 0, '', '${NO_PROGRESS}'), ('next', 1, '', '${NO_PROGRESS}');

    CREATE TABLE ${SESSIONS} (
      id ${rowKey} PRIMARY KEY,
      generation bigint NOT NULL,
      session_id ${bytewiseText} NOT NULL,
      revision bigint NOT NULL,
      idle_at bigint,
      timer_at bigint,
      input_at bigint,
      state text NOT NULL,
      tally text NOT NULL,
      data text,
      UNIQUE (generation, session_id)
    );
    CREATE INDEX ${SESSIONS}_idle ON ${SESSIONS} ((id / ${BLOCK_IDS}), idle_at) WHERE idle_at IS NOT NULL;
    CREATE INDEX ${SESSIONS}_timer ON ${SESSIONS} (generation, timer_at, session_id) WHERE timer_at IS NOT NULL;
    CREATE INDEX ${SESSIONS}_input ON ${SESSIONS} (generation, input_at, session_id) WHERE input_at IS NOT NULL;

    CREATE TABLE ${MARKS} (
      generation bigint, term ${bytewiseText}, block bigint, bits bigint NOT NULL,
      PRIMARY KEY (generation, term, block)
    ) ${keyOnly};

    CREATE TABLE ${COUNTERS} (
      generation bigint, storyline ${bytewiseText}, counter ${bytewiseText}, name text NOT NULL, total bigint NOT NULL,
      PRIMARY KEY (generation, storyline, counter)
    ) ${keyOnly}`;
  return { version: LAYOUT, sql };
}

/** A subquery, so that a statement and the generation that it reads are of the same instant. */
export function generationOf(role: 'live' | 'next'): string {
  return `(SELECT generation FROM ${CHECKPOINTS} WHERE role = '${role}')`;
}

/** PostgreSQL indexes neither long text nor NUL, and an item's key may be either. */
export function indexKey(text: string): string {
  return text.length > 250 || /[\0\p{Cs}]/u.test(text) ? `#${hash('sha256', text, 'base64')}` : text;
}
