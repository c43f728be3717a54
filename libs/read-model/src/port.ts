/** Queries read the `live` generation of the read model. A rebuild fills the `next`. */
export type Role = 'live' | 'next';

/** How far a generation has followed the log. */
export interface Progress {
  position: string;
  /** The last record before `position`, by which the event store is recognised. */
  last?: { stream: string; revision: number; hash: string };
  /** The highest serial that a session has been given. */
  serial: number;
  records: number;
  events: number;
}

export interface Checkpoint {
  generation: number;
  /** Every write replaces it, so whoever finds it unchanged knows that no row has changed. */
  stamp: string;
  progress: Progress;
}

export interface ListedRow {
  /** Counts sessions from 1, in the order of the log. */
  serial: number;
  sessionId: string;
  /** JSON: all of the session but its data. */
  state: string;
}

export interface SessionRow extends ListedRow {
  revision: number;
  /** JSON: what its past has added to the counters. */
  tally: string;
  /** JSON. */
  data: string;
}

/** Times are ms since the epoch. */
export interface WrittenRow extends Omit<SessionRow, 'data'> {
  /** Left out if the row has it already. */
  data: string | undefined;
  /** When an active session last changed. */
  idleAt: number | null;
  timerAt: number | null;
  inputAt: number | null;
}

/** What one batch of the log does to a generation. */
export interface Changes {
  /** Serials. They are removed before `rows` are written. */
  removed: number[];
  rows: WrittenRow[];
  /** A session gains or loses a term that lists find it by. */
  marks: [term: string, serial: number, change: 1 | -1][];
  counts: [storyline: string, counter: string, change: number][];
}

export interface Search {
  /** A session must have them all. The rarest should come first. */
  terms: [string, ...string[]];
  idleSince: number | undefined;
  beforeSerial: number | undefined;
  limit: number;
}

export interface Due {
  sessionId: string;
  at: number;
}

/** A disposable copy of the log's outcome. Every method throws StoreUnavailable when it cannot be reached. */
export interface ReadModel {
  checkpoint(role: Role): Promise<Checkpoint>;

  /** Writes the changes and the checkpoint in one transaction, or nothing if `from` is no longer the checkpoint. */
  commit(from: Checkpoint, progress: Progress, changes: Changes): Promise<Checkpoint | undefined>;

  /** Abandons the next generation for an empty one. */
  restartNext(): Promise<void>;

  /** Makes `next` the live generation, unless either checkpoint has moved. */
  promote(live: Checkpoint, next: Checkpoint): Promise<boolean>;

  /** Deletes the generations that are neither live nor next, a little at a time. */
  sweep(): Promise<void>;

  /** Removes what is left of deleted and overwritten rows from the files, where the database allows. */
  scrub(): Promise<void>;

  rows(role: Role, sessionIds: string[]): Promise<SessionRow[]>;

  /** Highest serial first. */
  search(search: Search): Promise<ListedRow[]>;

  /** Those that are not zero. */
  counters(storyline: string): Promise<[counter: string, count: number][]>;

  /** The sessions whose soonest timer, or oldest waiting input, is at or before `until`, by (at, sessionId). */
  due(kind: 'timer' | 'input', until: number, after: Due | undefined, limit: number): Promise<Due[]>;

  close(): Promise<void>;
}
