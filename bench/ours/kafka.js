import { randomUUID } from 'node:crypto';
import { Load } from '../harness/load.js';
import { monotonicMs, sum, times } from '../harness/numbers.js';
import { cpuMs, peakMb, scratchFolder, until } from '../harness/processes.js';
import { CONCURRENT_SESSIONS, sessionSteps, VISA_COMMANDS } from '../harness/workload.js';
import { publish, VISA, visaCommand } from './graphs.js';
import { serveOnKafka } from './kafka-caller.js';

/** The backlog's size for each of `--seconds`. It is written well within the service's Kafka session timeout. */
const COMMANDS_A_SECOND = 12_000;
const MOST_COMMANDS = 150_000;

/** Sessions interleave as they do over HTTP, a group of them at a time. */
function backlogOf(seconds, sessionIds) {
  const commands = Math.min(MOST_COMMANDS, seconds * COMMANDS_A_SECOND);
  return times(Math.ceil(commands / VISA_COMMANDS / CONCURRENT_SESSIONS), () => {
    const sessions = times(CONCURRENT_SESSIONS, () => ({ id: randomUUID(), steps: sessionSteps() }));
    sessionIds.push(...sessions.map(({ id }) => id));
    return times(VISA_COMMANDS, (turn) => sessions.map(({ id, steps }) => visaCommand(id, steps[turn])));
  }).flat(2);
}

export async function measure({ seconds, serverFlags }) {
  const { server, produce, resultOf, send, publishedEvents } = await serveOnKafka({
    folder: scratchFolder(),
    serverFlags,
  });
  const { pid, lagMs, hasEnded } = server;
  await publish(server.client, VISA);
  const load = new Load({ send: (id, step) => send(visaCommand(id, step)), lagMs, hasEnded });
  // An answer shows that the service has joined its consumer group.
  let events = (await send(visaCommand(randomUUID(), { action: 'start' }))).events.length;

  /** The service is frozen while the backlog is written, so it stays warm and in its consumer group. */
  async function drain(commands) {
    const eventCounts = Promise.all(commands.map(async (command) => (await resultOf(command)).events.length));
    process.kill(pid, 'SIGSTOP');
    await produce(commands);
    const [fromMs, cpuBeforeMs] = [monotonicMs(), cpuMs([pid])];
    process.kill(pid, 'SIGCONT');
    events += sum(await eventCounts);
    const answeredMs = monotonicMs();
    await load.catchUp();
    const projectedMs = monotonicMs();
    await until('the events topic', async () => (await publishedEvents()) >= events);
    return {
      perS: (1000 * commands.length) / (projectedMs - fromMs),
      catchUpMs: projectedMs - answeredMs,
      publishedAfterMs: monotonicMs() - answeredMs,
      cpuUs: (1000 * (cpuMs([pid]) - cpuBeforeMs)) / commands.length,
      peakMb: peakMb([pid]),
      windows: { backlog: [fromMs, monotonicMs()] },
    };
  }

  await drain(backlogOf(seconds / 2, load.sessionIds));
  const result = {
    ...(await drain(backlogOf(seconds, load.sessionIds))),
    ...(await load.oneAtATime(seconds)),
    ...(await load.assertAllEnded()),
  };
  await server.close();
  return result;
}
