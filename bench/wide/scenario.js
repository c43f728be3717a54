import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMs } from '../harness/processes.js';

/**
 * @typedef {object} Scenario
 * @property {string} group What `--only` calls it.
 * @property {string} work
 * @property {number} size The smaller size; the larger is ten times that.
 * @property {string} of What the size counts.
 * @property {string | string[]} needs The methods that an interface must have.
 * @property {(given: Given) => Promise<Timed> | Timed} prepare Not timed.
 * @property {boolean} [once] Too slow for a warm-up and rounds.
 * @property {boolean} [tracksMemory]
 *
 * @typedef {object} Given
 * @property {number} size
 * @property {number} take Counts the measurements of this scenario at this size. 0 is the warm-up.
 * @property {number} rounds
 * @property {string} folder
 * @property {object} other Storylines on the same folder, which shares no cache with the interface that is measured.
 *
 * @typedef {(api: object) => Promise<{ ms?: number, events?: number } | void>} Timed Checks its own answer.
 *   It gives `ms` where the figure is not its own duration.
 */

const IDLE_S = 2;

/** @type {Timed} */
export async function idleCpu({ pids }) {
  const beforeMs = cpuMs(pids());
  await sleep(IDLE_S * 1000);
  return { ms: (cpuMs(pids()) - beforeMs) / IDLE_S };
}

/** Gives scenarios the fields that they share. */
export const sharing = (fields, scenarios) => scenarios.map((scenario) => ({ ...fields, ...scenario }));
