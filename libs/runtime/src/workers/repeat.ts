import { faultFields } from '../faults.js';
import type { Log } from '../parts.js';
import { pause } from '../pause.js';

/** Repeats `work` until `signal` aborts. A run of faults is logged once. */
export async function repeat(
  name: string,
  pauseMs: number,
  log: Log,
  signal: AbortSignal,
  work: () => Promise<unknown>,
): Promise<void> {
  for (let isFailing = false; !signal.aborted;) {
    try {
      await work();
      isFailing = false;
    } catch (error) {
      if (!isFailing && !signal.aborted) log.warn(faultFields(error), `${name} failed and will be tried again`);
      isFailing = true;
    }
    await pause(pauseMs, signal);
  }
}
