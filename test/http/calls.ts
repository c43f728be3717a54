import { type IncomingHttpHeaders, request } from 'node:http';
import { expect } from '@jest/globals';
import { type Client, Refusal } from '#client';

export const ADMIN_KEY = 'an-admin-key-for-tests-0123456789abcdef';

interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  json: any;
}

interface CallOptions {
  body?: unknown;
  /** Sent as it is, in place of `body`. */
  raw?: string | Buffer;
  key?: string;
  headers?: Record<string, string>;
}

/** One request, exactly as given: unlike fetch, it leaves the path and the Host header alone. */
export function call(url: string, route: string, { body, raw, key, headers }: CallOptions = {}): Promise<Answer> {
  const [method, path] = route.split(' ');
  const payload = raw ?? JSON.stringify(body);
  const all = {
    ...(payload !== undefined && { 'content-type': 'application/json' }),
    ...(key && { authorization: `Bearer ${key}` }),
    ...headers,
  };
  return new Promise((resolve, reject) => {
    request(url, { method, path, headers: all }, (response) => {
      response.toArray().then((chunks) => {
        const text = Buffer.concat(chunks).toString();
        const isJson = /^application\/(problem\+)?json(;|$)/.test(response.headers['content-type'] ?? '');
        resolve({ status: response.statusCode!, headers: response.headers, text, json: isJson && JSON.parse(text) });
      }, reject);
    })
      .on('error', reject)
      .end(payload);
  });
}

export function expectProblem(answer: Answer, status: number, code: string, words = '') {
  expect(answer.json).toMatchObject({ type: 'about:blank', status, code, detail: expect.stringContaining(words) });
  expect(answer.status).toBe(status);
  expect(answer.headers['content-type']).toMatch(/^application\/problem\+json/);
}

export async function refusalOf(attempt: Promise<unknown>): Promise<Refusal<any>> {
  const error = await attempt.then(
    () => new Error('It was accepted.'),
    (error) => error,
  );
  if (!(error instanceof Refusal)) throw error;
  return error;
}

export const BRANCHES = { passport: 'p1', bank: 'b1', invite: 'i1' };
export type Branch = keyof typeof BRANCHES;

export const start = (session_id: string) => ({ type: 'StartSession', session_id, storyline: 'visa' }) as const;
export const enter = (session_id: string, branch: string) => ({ type: 'EnterBranch', session_id, branch }) as const;
export const clear = (session_id: string, branch: Branch) =>
  ({ type: 'TakeExit', session_id, node: BRANCHES[branch], exit: `${branch} ok` }) as const;

export async function finishBranches(client: Client, sessionId: string) {
  for (const branch of Object.keys(BRANCHES) as Branch[]) {
    await client.send(enter(sessionId, branch));
    await client.send(clear(sessionId, branch));
  }
}
