import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Unavailable } from '#client';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { type ServiceOptions, type ServiceProcess, spawnService } from '../support/service.js';
import { type FreshStore, freshStore } from '../support/stores.js';
import { until } from '../support/until.js';
import { type Branch, BRANCHES, call, clear, enter, start } from './calls.js';

const branches = Object.keys(BRANCHES) as Branch[];
let store: FreshStore;
const services: ServiceProcess[] = [];

beforeEach(async () => void (store = await freshStore('sqlite')));
afterEach(async () => {
  await Promise.all(services.splice(0).map((service) => service.stop()));
  await store.close();
});

async function spawned(app: ServiceOptions['app']) {
  const service = await spawnService({ store, app });
  services.push(service);
  return service;
}

const inLanes = (lanes: number, work: (lane: number) => Promise<void>) =>
  Promise.all(Array.from({ length: lanes }, (_, lane) => work(lane)));

test('three branches that finish at once, through two processes, join once: a thousand times', async () => {
  const pair = await Promise.all([spawned('command'), spawned('serve')]);
  await publish(pair[0].client);
  const send = async (turn: number, body: object) => {
    const { json } = await call(pair[turn % 2]!.url, 'POST /v1/commands', { body });
    expect(json.status).toBe('accepted');
    return json.events.filter(({ type }: any) => type === 'JoinFired');
  };
  await inLanes(10, async (lane) => {
    for (let n = lane; n < 1000; n += 10) {
      const id = `s${n}`;
      await send(n, start(id));
      await Promise.all(branches.map((branch, index) => send(n + index, enter(id, branch))));
      const joins = await Promise.all(branches.map((branch, index) => send(n + index, clear(id, branch))));
      const { events } = (await call(pair[1].url, `GET /v1/sessions/${id}/events`)).json;
      expect(joins.flat()).toHaveLength(1);
      expect(events.filter(({ type }: any) => type === 'JoinFired')).toEqual(joins.flat());
    }
  });
  await until(async () => (await pair[1].client.statistics('visa')).sessions.completed === 1000);
}, 240_000);

test('after kill -9 under load, every acknowledged command is there and the projector catches up', async () => {
  const [commands, projector] = await Promise.all([spawned('command'), spawned('projector')]);
  await publish(commands.client);
  const acknowledged = new Map<string, { seq: number; hash: string }>();
  const load = inLanes(32, async (lane) => {
    try {
      for (let n = 0; ; n++) {
        const id = `s${lane}-${n}`;
        for (const command of [start(id), ...branches.flatMap((branch) => [enter(id, branch), clear(id, branch)])]) {
          acknowledged.set(id, (await commands.client.send(command)).events.at(-1)!);
        }
      }
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
    }
  });
  await until(() => acknowledged.size >= 100);
  await projector.kill('SIGKILL');
  await until(() => acknowledged.size >= 200);
  await commands.kill('SIGKILL');
  await load;

  const { client } = await spawned('projector');
  await until(async () => (await client.status()).lag_ms === 0);
  const listed = new Map((await client.listSessions({ limit: 1000 })).sessions.map((it) => [it.session_id, it.seq]));
  for (const [id, { seq, hash }] of acknowledged) {
    expect(listed.get(id)).toBeGreaterThanOrEqual(seq);
    expect((await client.getEvents(id)).events[seq - 1]?.hash).toBe(hash);
  }
  expect((await collect(client.verifyAll())).filter(({ ok }) => ok)).toHaveLength(listed.size);
});
