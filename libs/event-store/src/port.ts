export { StoreUnavailable } from '#database/faults';

/** One command's record. `body` is JSON text, which every store returns character for character. */
export interface StoredRecord {
  /** Counts a stream's records from 1, without gaps. It is not `seq`: a record has any number of events. */
  revision: number;
  body: string;
  /** SHA-256, in hex, of the hash before it and `body`. */
  hash: string;
}

export interface LogRecord extends StoredRecord {
  stream: string;
}

/** A place in the log. Only the store that gave it can read it. The start of the log is "". */
export type LogPosition = string;

export interface LogPage {
  /** In commit order. A record that commits later never appears before `position`. */
  records: LogRecord[];
  position: LogPosition;
  /** The page holds the last record that had been acknowledged when the read began. */
  atEnd: boolean;
}

/** The only truth. Every method throws StoreUnavailable when the store cannot be reached or written. */
export interface EventStore {
  /**
   * Resolves to true once the record is durable, or to false if the stream's last revision is not
   * `record.revision - 1`. Appends that wait at the same time share one commit.
   */
  append(stream: string, record: StoredRecord): Promise<boolean>;

  /**
   * The records after a revision, in order; none for a stream that does not exist.
   * It returns fewer than `limit` only at the stream's end.
   */
  read(stream: string, afterRevision: number, limit: number): Promise<StoredRecord[]>;

  /** Up to `limit` records of all streams, fewer if they are large. */
  readAll(after: LogPosition, limit: number): Promise<LogPage>;

  /** Resolves when the log may have grown past `after`, by any process, or when `signal` aborts. */
  waitForAppend(after: LogPosition, signal: AbortSignal): Promise<void>;

  /**
   * Removes a stream's records before `revision` for good, their bytes too where the store allows. Its last record
   * always stays. Safe to repeat.
   */
  truncate(stream: string, revision: number): Promise<void>;

  /** For followers that must outlive a rebuild of the read model. A checkpoint is not part of the log. */
  loadCheckpoint(follower: string): Promise<LogPosition>;
  saveCheckpoint(follower: string, position: LogPosition): Promise<void>;

  /** Finishes the appends that it has accepted. */
  close(): Promise<void>;
}
