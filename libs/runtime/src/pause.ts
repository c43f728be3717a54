import { setTimeout as sleep } from 'node:timers/promises';

/** An abort ends the wait early, and is no error. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}
