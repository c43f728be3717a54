import { z } from 'zod';
import * as api from '#api';
import {
  type CommandInput,
  Id,
  parse,
  type Report,
  type Session,
  type SessionEvent,
  SessionId,
  sessionNotFound,
  type StorylineInput,
  StorylineKey,
  StorylineSchema,
  type View,
} from '#engine';
import { writeBundle } from './audit/bundle.js';
import { writeCsv } from './audit/csv.js';
import { replay } from './audit/replay.js';
import { timeline } from './audit/timeline.js';
import { authorize, authorizeEverywhere, type Caller, type Permission, sees } from './caller.js';
import { rethrow } from './faults.js';
import type { Services } from './services.js';

const DEFAULT_PAGE_EVENTS = 1_000;

// Arguments are parsed as fields, so that an error names them.
const SessionIdSchema = z.object({ session_id: SessionId });
const StorylineKeySchema = z.object({ key: StorylineKey });
const KeyNameSchema = z.object({ name: Id });

const readId = (session_id: string): string => parse(SessionIdSchema, { session_id }).session_id;
const readKey = (key: string): string => parse(StorylineKeySchema, { key }).key;

/** Storylines as one caller may use it. Every transport comes through here, so input and access are checked once. */
export class InProcess implements api.Storylines {
  constructor(
    private readonly services: Services,
    private readonly caller: Caller,
  ) {}

  createStoryline(storyline: StorylineInput): Promise<api.SavedStoryline> {
    return this.call('write_storylines', ({ authoring }) =>
      authoring.create(parse(StorylineSchema, storyline), this.caller),
    );
  }

  validate(request: api.ValidationRequest): Promise<Report> {
    return this.call('write_storylines', ({ authoring }) => {
      const { graph, key = '', version } = parse(api.ValidationRequestSchema, request);
      return graph ? authoring.check(graph) : authoring.checkSaved(key, version, this.caller);
    });
  }

  publish(key: string, choice: api.VersionChoice = {}): Promise<api.SavedStoryline> {
    return this.call('write_storylines', ({ authoring }) =>
      authoring.publish(readKey(key), parse(api.VersionChoiceSchema, choice).version, this.caller),
    );
  }

  listStorylines(): Promise<api.StorylineList> {
    return this.call('read_storylines', ({ authoring }) => authoring.list(this.caller));
  }

  getStoryline(key: string, choice: api.VersionChoice = {}): Promise<api.StorylineDetail> {
    return this.call('read_storylines', ({ authoring }) =>
      authoring.get(readKey(key), parse(api.VersionChoiceSchema, choice).version, this.caller),
    );
  }

  send(
    command: CommandInput,
    options?: api.SendOptions & { minimal?: false },
  ): Promise<api.Accepted & { session: View }>;
  send(command: CommandInput, options?: api.SendOptions): Promise<api.Accepted>;
  send(command: CommandInput, options?: api.SendOptions): Promise<api.Accepted> {
    return this.services.commands.send(command, this.caller, options);
  }

  getSession(sessionId: string): Promise<View> {
    return this.call('read_sessions', async ({ queries }) => queries.view(await this.session(sessionId)));
  }

  listSessions(query: api.SessionQuery = {}): Promise<api.SessionPage> {
    return this.call('read_sessions', ({ queries }) =>
      queries.list(parse(api.SessionQuerySchema, query), this.caller.agentName),
    );
  }

  getEvents(sessionId: string, query: api.EventQuery = {}): Promise<api.EventPage> {
    return this.call('read_sessions', async ({ queries }) => {
      const { after = 0, limit = DEFAULT_PAGE_EVENTS } = parse(api.EventQuerySchema, query);
      return queries.events((await this.session(sessionId)).id, after, limit);
    });
  }

  watch(sessionId: string, after: number, signal: AbortSignal): AsyncIterable<SessionEvent> {
    return this.stream('read_sessions', async ({ queries }) => {
      const query = parse(api.EventQuerySchema, { after });
      return queries.watch((await this.session(sessionId)).id, query.after ?? 0, signal);
    });
  }

  statistics(key: string): Promise<api.Statistics> {
    return this.call('read_sessions', async ({ catalog, queries }) => {
      await catalog.ledger.refresh();
      return queries.statistics(catalog.entry(readKey(key), this.caller).latest.key);
    });
  }

  replay(sessionId: string, moment: api.Moment = {}): Promise<View> {
    return this.call('read_sessions', async ({ parts }) =>
      replay(parts, await this.visibleId(sessionId), parse(api.MomentSchema, moment)),
    );
  }

  timeline(sessionId: string): Promise<api.Timeline> {
    return this.call('read_sessions', async ({ parts }) => timeline(parts.store, (await this.session(sessionId)).id));
  }

  verify(sessionId: string, query: api.VerifyQuery = {}): Promise<api.Verification> {
    return this.call('audit', async ({ verifier }) =>
      verifier.one(await this.visibleId(sessionId), parse(api.VerifyQuerySchema, query).expect),
    );
  }

  verifyAll(): AsyncIterable<api.Verification> {
    return this.stream('audit', ({ verifier }) => {
      authorizeEverywhere(this.caller, 'audit');
      return verifier.all();
    });
  }

  export(sessionId: string, query: api.ExportQuery = {}): AsyncIterable<string> {
    return this.stream('audit', async ({ parts }) => {
      const { format } = parse(api.ExportQuerySchema, query);
      const session = await this.session(sessionId);
      return format === 'csv' ? writeCsv(parts.store, session.id) : writeBundle(parts, session);
    });
  }

  erase(request: api.ErasureRequest): Promise<api.Erasure> {
    return this.call('administer', async ({ erasure }) => {
      const { session_id = '', subject } = parse(api.ErasureRequestSchema, request);
      if (subject !== undefined) return { erased: await erasure.eraseSubject(subject, this.caller) };
      return { erased: await erasure.eraseSession(await this.visibleId(session_id), this.caller) };
    });
  }

  rebuild(): Promise<api.Rebuilt> {
    return this.administer(({ projector }) => projector.rebuild());
  }

  createKey(request: api.KeyRequest): Promise<api.NewApiKey> {
    return this.administer(({ keys }) => keys.create(parse(api.KeyRequestSchema, request), this.caller.name));
  }

  listKeys(): Promise<api.ApiKeyList> {
    return this.administer(({ keys }) => keys.list());
  }

  revokeKey(name: string): Promise<api.ApiKey> {
    return this.administer(({ keys }) => keys.revoke(parse(KeyNameSchema, { name }).name, this.caller.name));
  }

  private async call<T>(permission: Permission, work: (services: Services) => T | Promise<T>): Promise<T> {
    authorize(this.caller, permission);
    try {
      return await work(this.services);
    } catch (error) {
      return rethrow(error);
    }
  }

  private administer<T>(work: (services: Services) => Promise<T>): Promise<T> {
    return this.call('administer', (services) => {
      authorizeEverywhere(this.caller, 'administer');
      return work(services);
    });
  }

  private async *stream<T>(
    permission: Permission,
    open: (services: Services) => AsyncIterable<T> | Promise<AsyncIterable<T>>,
  ): AsyncGenerator<T> {
    try {
      yield* await this.call(permission, open);
    } catch (error) {
      rethrow(error);
    }
  }

  /** Another agent's session is as good as missing. */
  private async session(sessionId: string): Promise<Session> {
    const session = await this.services.queries.load(readId(sessionId));
    if (session.status === 'new' || !sees(this.caller, session.agentName)) throw sessionNotFound(session.id);
    return session;
  }

  /** Loads the session only if it must, so that one too damaged to load can still be verified or erased. */
  private async visibleId(sessionId: string): Promise<string> {
    return this.caller.agentName === undefined ? readId(sessionId) : (await this.session(sessionId)).id;
  }
}
