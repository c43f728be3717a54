import type { Problem } from '#api';
import { Unavailable } from '#api/unavailable';
import { Refusal } from '#engine/refusal';

export interface ClientOptions {
  /** Where the service is, such as http://127.0.0.1:7700. */
  url: string;
  key?: string;
  /** How often a call that is safe to repeat is sent again after a passing fault. The default is 4. */
  retries?: number;
  /** How long one try of such a call may take. The default is 60,000. */
  timeoutMs?: number;
}

interface Call {
  method?: 'POST' | 'DELETE';
  path: string;
  query?: object;
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5_000;
const PASSING_STATUSES = [408, 429, 502, 503, 504];

/** JSON would turn these numbers into null, which in a patch removes a key. */
function finite(key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new Refusal('invalid_request', `${key} is ${value}, which JSON cannot hold; send it as a string.`);
}

async function faultOf(response: Response): Promise<Error> {
  const body = (await response.json().catch(() => undefined)) as Partial<Problem> | undefined;
  const { type, title, status, code, detail = `${response.url} answered ${response.status}.`, ...context } = body ?? {};
  if (code === 'unavailable' || code === 'overloaded' || (!code && PASSING_STATUSES.includes(response.status))) {
    const retryAfterMs = 1000 * (Number(response.headers.get('retry-after')) || 0);
    return Object.assign(new Unavailable(code ?? 'unavailable', detail), { retryAfterMs });
  }
  return code === undefined || code === 'internal' ? new Error(detail) : new Refusal(code, detail, context);
}

/** HTTP, with problem documents turned back into the errors that the in-process API throws. */
export class Transport {
  private readonly base: string;

  constructor(private readonly options: ClientOptions) {
    if (!/^https?:\/\/[^/@]+(\/|$)/.test(options.url) || !URL.canParse(options.url)) {
      throw new Refusal('invalid_request', 'The URL must be like http://127.0.0.1:7700, with no user or password.');
    }
    // fetch would quote a malformed key in its error.
    if (!/^[!-~]*$/.test(options.key ?? '')) {
      throw new Refusal('unauthenticated', 'The API key has a space or a character that no key has. Copy it again.');
    }
    this.base = options.url.replace(/\/+$/, '');
  }

  async open({ method, path, query = {}, body, headers, signal }: Call): Promise<Response> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
    const search = new URLSearchParams(
      given.map(([name, value]): [string, string] => [name, String(value)]),
    ).toString();
    const { key } = this.options;
    const response = await fetch(`${this.base}/v1/${path}${search && `?${search}`}`, {
      method,
      signal,
      body: JSON.stringify(body, finite),
      headers: {
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...(key && { authorization: `Bearer ${key}` }),
        ...headers,
      },
    }).catch(this.lost);
    if (!response.ok) throw await faultOf(response);
    return response;
  }

  /** For a call whose second try would not get the first one's answer. */
  async once<T>(call: Call): Promise<T> {
    return JSON.parse(await (await this.open(call)).text().catch(this.lost)) as T;
  }

  async retried<T>(call: Call): Promise<T> {
    for (let failures = 0; ; failures++) {
      try {
        return await this.once<T>({ ...call, signal: AbortSignal.timeout(this.options.timeoutMs ?? 60_000) });
      } catch (error) {
        await this.backOff(error, failures);
      }
    }
  }

  /** Waits before the next try, or throws `error` if there is to be none. */
  async backOff(error: unknown, earlierFailures: number, signal?: AbortSignal): Promise<void> {
    if (!(error instanceof Unavailable) || earlierFailures >= (this.options.retries ?? 4)) throw error;
    const { retryAfterMs = 0 } = error as { retryAfterMs?: number };
    const waitMs = Math.min(Math.max(retryAfterMs, FIRST_WAIT_MS * 2 ** earlierFailures), LONGEST_WAIT_MS);
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, waitMs * (1 + Math.random() / 2));
      signal?.addEventListener('abort', wake);
    });
  }

  /** A body's text, in the pieces that it arrives in. */
  async *pieces({ body }: Response): AsyncGenerator<string> {
    if (!body) return;
    const reader = body.pipeThrough(new TextDecoderStream('utf-8', { ignoreBOM: true })).getReader();
    try {
      for (;;) {
        const { done, value } = await reader.read().catch(this.lost);
        if (done) return;
        yield value;
      }
    } finally {
      await reader.cancel().catch(() => undefined);
    }
  }

  async *lines(response: Response): AsyncGenerator<string> {
    let unfinished = '';
    for await (const piece of this.pieces(response)) {
      const lines = piece.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      yield* lines;
    }
  }

  private readonly lost = (cause: Error): never => {
    const why = (cause.cause as { code?: string } | undefined)?.code ?? cause.message;
    throw new Unavailable('unavailable', `No answer from ${this.base} (${why}). Is the service running?`, { cause });
  };
}
