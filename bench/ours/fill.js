import { randomUUID } from 'node:crypto';
import { openStorylines } from '../../dist/libs/runtime/src/public.js';
import { inParallel } from '../harness/load.js';
import { times } from '../harness/numbers.js';
import { until } from '../harness/processes.js';
import { sessionSteps, VISA_COMMANDS } from '../harness/workload.js';
import { publish, VISA, visaCommand } from './graphs.js';

/** Enough to spread each fsync over thousands of commands. */
const CONCURRENT_SESSIONS = 2_000;
const SESSIONS_BETWEEN_REPORTS = 50_000;

export const RARE_STORYLINE = 'rare-visa';
export const subjectOf = (index) => `applicant-${index}`;

/** Of every 100 sessions, 90 complete, 9 wait somewhere and 1 is cancelled. One in 997 is on the rare storyline. */
function commandsOf(index) {
  const session_id = randomUUID();
  const [start, ...others] = sessionSteps().map((step) => visaCommand(session_id, step));
  const commands = [{ ...start, subject: subjectOf(index), ...(index % 997 === 0 && { storyline: RARE_STORYLINE }) }];
  if (index % 100 === 0) return [...commands, { type: 'CancelSession', session_id }];
  return [...commands, ...(index % 10 === 0 ? others.slice(0, (index / 10) % (VISA_COMMANDS - 1)) : others)];
}

/** Every session goes through the real command path and projector. The oldest tenth are on version 1. */
export async function fill(dataDir, sessions) {
  const storylines = await openStorylines({ dataDir });
  async function run(index) {
    if (index % SESSIONS_BETWEEN_REPORTS === 0) console.error(`Filling a store: ${index} of ${sessions} sessions`);
    for (const command of commandsOf(index)) await storylines.send(command, { minimal: true });
  }
  const indexes = times(sessions, (index) => index);
  await publish(storylines, { ...VISA, key: RARE_STORYLINE });
  await publish(storylines, { ...VISA, name: 'An earlier version' });
  await inParallel(indexes.splice(0, Math.ceil(sessions / 10)), run, CONCURRENT_SESSIONS);
  await publish(storylines, VISA);
  await inParallel(indexes, run, CONCURRENT_SESSIONS);
  await until('the projector', async () => (await storylines.listSessions()).lag_ms === 0, Infinity);
  await storylines.close();
}
