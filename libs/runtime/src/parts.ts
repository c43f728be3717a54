import type { Limits } from '#engine';
import type { EventStore } from '#event-store';
import type { Graphs } from './graphs.js';

/** A pino logger fits. Never pass it session data or a person's message. */
export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** What every part of the runtime is built from. */
export interface Parts {
  store: EventStore;
  graphs: Graphs;
  limits: Limits;
  /** Ms since the epoch. */
  now: () => number;
  log: Log;
}
