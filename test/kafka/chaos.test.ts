import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startKafka } from '../../tools/services/kafka.js';
import { startPostgres } from '../../tools/services/postgres.js';
import { freshTopics, type Topics } from '../support/kafka.js';
import { publish } from '../support/publish.js';
import { type ServiceProcess, spawnService } from '../support/service.js';
import { freshStore } from '../support/stores.js';
import { until } from '../support/until.js';
import { metric, readiness } from './stack.js';
import { firstSeqs, start, upTo, VISA_EVENTS, visaCommands } from './visa.js';

const PATIENCE_MS = 120_000;

let broker, postgres, store;
let topics: Topics;
let projector: ServiceProcess;
const commandServices: ServiceProcess[] = [];
const everStarted: ServiceProcess[] = [];

async function spawn(app) {
  const env = { ...topics.env, DATABASE_URL: postgres.url, KAFKA_SESSION_TIMEOUT_MS: '4000' };
  const service = await spawnService({ app, store, env });
  everStarted.push(service);
  return service;
}

beforeAll(async () => {
  [broker, postgres, store] = await Promise.all([startKafka(), startPostgres(), freshStore('sqlite')]);
  topics = await freshTopics(broker.brokers);
  [projector] = await Promise.all([spawn('projector'), spawn('command'), spawn('command')]);
  commandServices.push(...everStarted.filter((service) => service !== projector));
  await publish(commandServices[0].client);
}, PATIENCE_MS);

afterAll(async () => {
  await Promise.all([...everStarted.map((service) => service.kill('SIGKILL')), topics?.stop()]);
  await Promise.all([broker?.remove(), postgres?.remove(), store?.close()]);
}, PATIENCE_MS);

/** Keeps sessions at every stage, so that each fault falls in the middle of some. It repeats a send that fails. */
function startLoad() {
  const sessions: string[] = [];
  let stopping = false;
  const done = (async () => {
    let unfinished: object[][] = [];
    while (!stopping || unfinished.length > 0) {
      for (let added = 0; added < 2 && !stopping; added++) {
        const id = `session-${sessions.length}`;
        sessions.push(id);
        unfinished.push(visaCommands(id).map((command, step) => ({ ...command, command_id: `step-${step}` })));
      }
      const commands = unfinished.map((steps) => steps.shift());
      unfinished = unfinished.filter((steps) => steps.length > 0);
      await until(
        () =>
          topics.send(...commands).then(
            () => true,
            () => false,
          ),
        PATIENCE_MS,
      );
      await sleep(50);
    }
  })();
  return { sessions, stop: () => ((stopping = true), done) };
}

const eventually = (condition) =>
  until(
    () =>
      Promise.resolve()
        .then(condition)
        .catch(() => false),
    PATIENCE_MS,
  );

const allReady = (wanted) =>
  eventually(async () => (await Promise.all(commandServices.map(readiness))).every(({ ready }) => ready === wanted));

test('kill -9, restarts and rebalances under load lose no command and double none', async () => {
  const load = startLoad();
  const recovery = async () => {
    await allReady(true);
    const next = `session-${load.sessions.length}`;
    await eventually(() => topics.events.some(({ key, type }) => key === next && type === 'JoinFired'));
  };
  try {
    await recovery();

    for (const index of [0, 1]) {
      await commandServices[index].kill('SIGKILL');
      commandServices[index] = await spawn('command');
      await recovery();
    }

    await projector.kill('SIGKILL');
    projector = await spawn('projector');
    await recovery();

    await postgres.stop();
    await allReady(false);
    await postgres.start();
    await recovery();

    await broker.stop();
    await allReady(false);
    // HTTP commands and the read model need no broker.
    await commandServices[0].client.send({ ...start('no-broker'), subject: 'offline' });
    await eventually(async () => (await projector.client.listSessions({ subject: 'offline' })).sessions.length === 1);
    await eventually(async () => (await metric(projector, 'kafka_publisher_up')) === 0);
    expect(await readiness(projector)).toMatchObject({ ready: true });
    await broker.start();
    await recovery();

    const [extraCommandService] = await Promise.all([spawn('command'), spawn('projector')]);
    await eventually(async () => (await readiness(extraCommandService)).ready);
    expect(await commandServices.splice(0, 1, extraCommandService)[0].kill('SIGTERM')).toBe(0);
    await recovery();
  } finally {
    await load.stop();
  }

  const { sessions } = load;
  const commandOf = ({ session_id, command_id }) => `${session_id} ${command_id}`;
  await eventually(() => new Set(topics.results.map(commandOf)).size === sessions.length * 7);
  await eventually(() => [...firstSeqs(topics.events).values()].flat().length >= sessions.length * VISA_EVENTS + 2);
  expect(topics.results.filter(({ status }) => status !== 'accepted')).toEqual([]);
  expect(topics.deadLetters).toEqual([]);

  const published = firstSeqs(topics.events);
  expect(published.get('no-broker')).toEqual([1, 2]);
  const hashes = new Map<string, string>();
  for (const id of sessions) {
    const { events } = await projector.client.getEvents(id);
    expect(events.filter(({ type }) => type === 'JoinFired')).toHaveLength(1);
    expect([events.map(({ seq }) => seq), published.get(id)]).toEqual([upTo(VISA_EVENTS), upTo(VISA_EVENTS)]);
    for (const { seq, hash } of events) hashes.set(`${id} ${seq}`, hash);
  }
  // Every copy of every answer and event is what the store holds.
  const told = [...topics.events, ...topics.results.flatMap(({ events }) => events)];
  const differs = ({ session_id, seq, hash }) =>
    session_id !== 'no-broker' && hashes.get(`${session_id} ${seq}`) !== hash;
  expect(told.filter(differs)).toEqual([]);

  // Verifying a session compares its row in the read model with a replay.
  await eventually(async () => (await projector.client.listSessions({ status: 'active' })).sessions.length === 1);
  const verdicts = [];
  for await (const { ok } of projector.client.verifyAll()) verdicts.push(ok);
  expect(verdicts).toEqual(Array(sessions.length + 1).fill(true));
}, 480_000);
