import type { Accepted, SendOptions, Status, Storylines, Verification } from '#api';
import type { CommandInput, View } from '#engine';
import { Refusal } from '#engine/refusal';
import { type ClientOptions, Transport } from './transport.js';
import { watch } from './watch.js';

export type * from '#api';
export type { CommandInput, GraphInput, Report, SessionEvent, StorylineInput, View } from '#engine';
export { Unavailable } from '#api/unavailable';
export { Refusal } from '#engine/refusal';
export type { ClientOptions };

export interface Client extends Storylines {
  status(): Promise<Status>;
}

/** Puts names into a path. One that a URL would drop or mangle could reach another route, so it is refused. */
function path(parts: TemplateStringsArray, name: string): string {
  if (typeof name !== 'string' || /^\.{0,2}$|\p{Cs}/u.test(name)) {
    throw new Refusal('invalid_request', `${JSON.stringify(name)} is not an id or a key.`);
  }
  return parts.join(encodeURIComponent(name));
}

/** Browsers give randomUUID only to pages from HTTPS or loopback. */
function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Storylines over HTTP. It needs only `fetch`, so it also runs in a browser. */
export function createClient(options: ClientOptions): Client {
  const http = new Transport(options);
  const get = <T>(path: string, query?: object): Promise<T> => http.retried({ path, query });
  const post = <T>(path: string, body: unknown): Promise<T> => http.retried({ method: 'POST', path, body });

  /** Every try carries the same command_id, so the command happens once. */
  async function send(command: CommandInput, how: SendOptions = {}): Promise<Accepted & { session: View }> {
    const { minimal, traceparent = '' } = how;
    return http.retried({
      method: 'POST',
      path: 'commands',
      body: { ...command, command_id: command.command_id ?? randomId() },
      headers: { ...(minimal && { prefer: 'return=minimal' }), ...(/^[\w-]+$/.test(traceparent) && { traceparent }) },
    });
  }

  return {
    createStoryline: (storyline) => post('storylines', storyline),
    validate: (request) => post('validations', request),
    publish: async (key, choice = {}) => post(path`storylines/${key}/publish`, choice),
    listStorylines: () => get('storylines'),
    getStoryline: async (key, choice) => get(path`storylines/${key}`, choice),
    send,
    getSession: async (id) => get(path`sessions/${id}`),
    listSessions: (query) => get('sessions', query),
    getEvents: async (id, query) => get(path`sessions/${id}/events`, query),
    async *watch(id, after, signal) {
      yield* watch(http, path`sessions/${id}/stream`, after, signal);
    },
    statistics: async (key) => get(path`statistics/${key}`),
    replay: async (id, moment) => get(path`sessions/${id}/replay`, moment),
    timeline: async (id) => get(path`sessions/${id}/timeline`),
    verify: async (id, query) => get(path`sessions/${id}/verify`, query),
    async *verifyAll() {
      for await (const line of http.lines(await http.open({ path: 'verifications' }))) {
        yield JSON.parse(line) as Verification;
      }
    },
    async *export(id, query) {
      yield* http.pieces(await http.open({ path: path`sessions/${id}/export`, query }));
    },
    erase: (body) => http.once({ method: 'POST', path: 'erasures', body }),
    rebuild: () => http.once({ method: 'POST', path: 'rebuilds' }),
    createKey: (body) => http.once({ method: 'POST', path: 'keys', body }),
    listKeys: () => get('keys'),
    revokeKey: async (name) => http.retried({ method: 'DELETE', path: path`keys/${name}` }),
    status: () => get('status'),
  };
}
