import { afterEach } from '@jest/globals';
import { isRefusal, refused, type Storylines } from '#api';
import { type Caller, openRuntime, type RuntimeOptions } from '#runtime';
import { freshStore, type StoreName } from './stores.js';

export const OPERATOR: Caller = { roles: [], unrestricted: true };

const cleanups: (() => Promise<void>)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** A runtime on an empty store, closed after the test. `another()` opens a second one on the same store. */
export async function testRuntime(name: StoreName = 'sqlite', settings: Partial<RuntimeOptions> = {}) {
  const store = await freshStore(name);
  cleanups.push(store.close);
  const another = async (more: Partial<RuntimeOptions> = {}) => {
    const runtime = await openRuntime({ ...store.options, ...settings, ...more });
    cleanups.push(() => runtime.close());
    return { runtime, api: runtime.as(OPERATOR) };
  };
  return { ...(await another()), another, store };
}

/** An answer or a refusal, as plain data. */
export function answerOf(call: Promise<unknown>): Promise<any> {
  return call.catch((error) => (isRefusal(error) ? refused(error) : Promise.reject(error)));
}

export const VISA_STEPS = [
  { type: 'EnterBranch', branch: 'passport' },
  { type: 'TakeExit', node: 'p1' },
  { type: 'EnterBranch', branch: 'bank' },
  { type: 'TakeExit', node: 'b1' },
  { type: 'EnterBranch', branch: 'invite' },
  { type: 'TakeExit', node: 'i1' },
] as const;

/** Starts a session of `visa`, and takes the first `steps` of the six that complete it. Returns the last answer. */
export async function walkVisa(api: Storylines, session_id: string, steps = 6, start: object = {}) {
  let answer = await api.send({ type: 'StartSession', session_id, storyline: 'visa', ...start });
  for (const step of VISA_STEPS.slice(0, steps)) answer = await api.send({ ...step, session_id });
  return answer;
}
