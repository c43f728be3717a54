import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import { CommandSchema, DEFAULT_LIMITS, execute, type Graph, newSession, parse, type Session } from '#engine';
import { type EventStore, FORMAT_VERSION, NO_HASH, openEventStore, sealRecord } from '#event-store';
import { openReadModel } from '#read-model';
import { graphHash, Graphs } from '../../libs/runtime/src/graphs.js';
import { Projector } from '../../libs/runtime/src/projection/projector.js';
import { SessionQueries } from '../../libs/runtime/src/queries/session-queries.js';
import { applyRecord, sessionStream } from '../../libs/runtime/src/records.js';
import { START_TIME } from '../support/engine.js';
import { end, fork, sketch, step } from '../support/sketch.js';
import { type FreshStore, freshStore, type StoreName } from '../support/stores.js';

export const DATABASES = ['sqlite', 'postgres'] as const;

const DOCUMENTS = ['passport', 'bank', 'invite'];
export const VISA = sketch([
  fork('collect', DOCUMENTS, 'submit'),
  ...DOCUMENTS.map((key) => step(key, 'collect')),
  end('submit'),
]);

export const FAMILY = sketch([
  fork('collect', [{ key: 'passport', to_node_key: 'check', for_each: 'data.people' }], 'submit'),
  step('check', 'collect'),
  end('submit'),
]);

const cleanups: (() => Promise<unknown>)[] = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export async function freshPlace(name: StoreName) {
  const place = await freshStore(name);
  cleanups.push(() => place.close());
  return place;
}

export async function openModel(place: FreshStore) {
  const readModel = await openReadModel(place.options);
  cleanups.push(() => readModel.close());
  return readModel;
}

export async function openWorld(name: StoreName) {
  const place = await freshPlace(name);
  const store = await openEventStore(place.options);
  cleanups.push(() => store.close());
  return new World(place, store);
}

/** Writes sessions straight to the store, which lets a test write what no command would. */
export class World {
  now = START_TIME;
  readonly logged: object[] = [];
  /** What the read model must come to. */
  readonly sessions = new Map<string, Session>();
  private readonly heads = new Map<string, { revision: number; hash: string }>();
  private readonly graphs;

  constructor(
    readonly place: FreshStore,
    readonly store: EventStore,
  ) {
    this.graphs = new Graphs(store);
  }

  /** What one more process would have. */
  async reader(place = this.place) {
    const note = (fields: object, message: string) => void this.logged.push({ ...fields, message });
    const log = { info() {}, warn: note, error: note };
    const store: EventStore = Object.create(this.store);
    const parts = { store, graphs: new Graphs(store), limits: DEFAULT_LIMITS, now: () => this.now, log };
    const readModel = await openModel(place);
    const projector = new Projector(parts, readModel);
    const queries = new SessionQueries(parts, readModel, projector);
    const run = () => {
      const stop = new AbortController();
      const running = projector.run(stop.signal);
      cleanups.push(() => (stop.abort(), running.catch(() => {})));
      return running;
    };
    const ids = async (query = {}, agent?: string) =>
      (await queries.list({ limit: 1000, ...query }, agent)).sessions.map((session) => session.session_id);
    return { store, readModel, projector, queries, run, ids };
  }

  async start(id: string, graph: Graph = VISA, { version = 1, agent = 'Visa', ...fields }: any = {}) {
    await this.graphs.save(graph, this.now);
    const start = { version, graph_hash: graphHash(graph), agent_name: agent };
    await this.send(id, { type: 'StartSession', storyline: 'visa', ...fields }, start);
  }

  async send(id: string, input: any, start?: any) {
    const session = this.session(id);
    const graph = await this.graphs.compiled(start?.graph_hash ?? session.graphHash);
    const sent = { command_id: `c${session.seq}`, ...input, session_id: id };
    const command = input.type === 'FireTimer' ? input : parse(CommandSchema, sent);
    const seq = session.seq + 1;
    const given = { at: this.now, roles: [], limits: DEFAULT_LIMITS, hasJudge: true, start };
    const { events } = execute(graph, session, command, given);
    await this.append(id, { seq, command, events });
  }

  async clear(id: string, branch: string, tookMs = 0, node = branch) {
    await this.send(id, { type: 'EnterBranch', branch });
    this.now += tookMs;
    await this.send(id, { type: 'TakeExit', branch, node });
  }

  async finish(id: string) {
    for (const branch of DOCUMENTS) await this.clear(id, branch);
  }

  /** A record with no events, as a refused Kafka command leaves. */
  refuse(id: string) {
    return this.append(id, { refusal: { code: 'session_not_found', detail: '', digest: '' } });
  }

  async erase(id: string) {
    const session = this.session(id);
    const { seq, storyline, version, agentName } = session;
    const data = { last_seq: seq, last_hash: '', storyline, version, agent_name: agentName };
    const { revision, body } = await this.append(id, { events: [{ type: 'SessionErased', data }] });
    applyRecord(session, JSON.parse(body));
    await this.store.truncate(sessionStream(id), revision);
  }

  async append(id: string, content: object, tamper = (body: string) => body) {
    const record = sealRecord(this.heads.get(id) ?? { revision: 0, hash: NO_HASH }, {
      v: FORMAT_VERSION,
      at: new Date(this.now).toISOString(),
      seq: this.session(id).seq + 1,
      command: { session_id: id, command_id: 'c' },
      ...content,
      events: (content as any).events ?? [],
    });
    this.heads.set(id, record);
    if (!(await this.store.append(sessionStream(id), { ...record, body: tamper(record.body) }))) throw new Error(id);
    return record;
  }

  session(id: string) {
    if (!this.sessions.has(id)) this.sessions.set(id, newSession(id));
    return this.sessions.get(id)!;
  }

  /** Closing a file drops this process's locks on it, so call it last. */
  async readModelBytes() {
    const { dataDir } = this.place.options;
    const names = (await readdir(dataDir)).filter((name) => name.startsWith('read-model'));
    return (await Promise.all(names.map((name) => readFile(join(dataDir, name), 'latin1')))).join();
  }
}
