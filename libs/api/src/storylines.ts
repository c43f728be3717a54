import type { CommandInput, Report, SessionEvent, StorylineInput, View } from '#engine';
import type { Accepted } from './answers.js';
import type {
  Erasure,
  ErasureRequest,
  ExportQuery,
  Moment,
  Rebuilt,
  Timeline,
  Verification,
  VerifyQuery,
} from './audit.js';
import type { SavedStoryline, StorylineDetail, StorylineList, ValidationRequest, VersionChoice } from './authoring.js';
import type { ApiKey, ApiKeyList, KeyRequest, NewApiKey } from './keys.js';
import type { EventPage, EventQuery, SessionPage, SessionQuery, Statistics } from './queries.js';

export interface SendOptions {
  /** Leaves the session's view out of the answer. */
  minimal?: boolean;
  /** W3C trace context, recorded with the events. One that is malformed is dropped. */
  traceparent?: string;
}

export interface Authoring {
  createStoryline(storyline: StorylineInput): Promise<SavedStoryline>;
  validate(request: ValidationRequest): Promise<Report>;
  publish(key: string, choice?: VersionChoice): Promise<SavedStoryline>;
  listStorylines(): Promise<StorylineList>;
  getStoryline(key: string, choice?: VersionChoice): Promise<StorylineDetail>;
}

export interface Commands {
  /** Resolves once the command's events are durable; for SubmitInput, once the verdict's are too. */
  send(command: CommandInput, options?: SendOptions & { minimal?: false }): Promise<Accepted & { session: View }>;
  send(command: CommandInput, options?: SendOptions): Promise<Accepted>;
}

export interface Queries {
  /** Never older than an acknowledged command. */
  getSession(sessionId: string): Promise<View>;
  listSessions(query?: SessionQuery): Promise<SessionPage>;
  getEvents(sessionId: string, query?: EventQuery): Promise<EventPage>;
  /** The events after a seq, then each new one, until `signal` aborts or the session's last event is sent. */
  watch(sessionId: string, after: number, signal: AbortSignal): AsyncIterable<SessionEvent>;
  statistics(key: string): Promise<Statistics>;
}

export interface Audit {
  replay(sessionId: string, moment?: Moment): Promise<View>;
  timeline(sessionId: string): Promise<Timeline>;
  verify(sessionId: string, query?: VerifyQuery): Promise<Verification>;
  /** Every session in the log. */
  verifyAll(): AsyncIterable<Verification>;
  /** The file's text, in pieces. */
  export(sessionId: string, query?: ExportQuery): AsyncIterable<string>;
  erase(request: ErasureRequest): Promise<Erasure>;
  rebuild(): Promise<Rebuilt>;
}

export interface Keys {
  createKey(request: KeyRequest): Promise<NewApiKey>;
  listKeys(): Promise<ApiKeyList>;
  /** Once it resolves, no process accepts the key. */
  revokeKey(name: string): Promise<ApiKey>;
}

/**
 * The whole product, in process or over HTTP. Every method checks its own input and its caller's access.
 * It throws Refusal for a final "no" and Unavailable for a passing fault.
 */
export interface Storylines extends Authoring, Commands, Queries, Audit, Keys {}
