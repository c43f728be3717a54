import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from '@jest/globals';
import type { Storylines } from '#api';
import { type Runtime, sessionEvents } from '#runtime';
import { publish } from '../support/publish.js';
import { testRuntime } from '../support/runtime.js';
import { abort, end, fork, sketch, step } from '../support/sketch.js';
import { STORES } from '../support/stores.js';

// At full size: WAITING_TIMERS=100000 npm run jest -- test/runtime/timers.test.ts -t 'kill -9'
const WAITING_TIMERS = Number(process.env.WAITING_TIMERS ?? 5_000);
const START_MS = Date.UTC(2030, 0, 1);
const DAY_MS = 86_400_000;

const timeout = (key: string, after: string, to_node_key?: string) => ({ kind: 'timeout', key, after, to_node_key });

// The reminder leaves the session where it is, so nothing but the record of it stops it from firing again.
const WAIT = sketch([
  step('wait', 'done', { key: 'again', to_node_key: 'wait' }, timeout('remind', 'P3D'), timeout('expire', 'P14D', 'X')),
  end('done'),
  abort('X'),
]);

async function waiting(store: (typeof STORES)[number], graph = WAIT) {
  let nowMs = START_MS;
  const opened = await testRuntime(store, { now: () => nowMs });
  await publish(opened.api, 'wait', graph);
  const start = (session_id: string) => opened.api.send({ type: 'StartSession', storyline: 'wait', session_id });
  return { ...opened, start, goToDay: (day: number) => (nowMs = START_MS + day * DAY_MS) };
}

function fireDue({ services }: Runtime) {
  return services.timers.fireDue(new AbortController().signal);
}

async function tick(runtime: Runtime) {
  await runtime.services.projector.catchUp();
  await fireDue(runtime);
}

async function exitsTaken(api: Storylines, id: string) {
  const { events } = await api.getEvents(id);
  return events.flatMap(({ type, data }) => (type === 'ExitTaken' ? [data.exit] : []));
}

describe.each(STORES)('on %s', (store) => {
  test('a timer survives a restart and a rebuild, and the running service fires it by itself', async () => {
    const { runtime, another, start, goToDay } = await waiting(store);
    await start('s');
    await runtime.close();

    const second = await another();
    goToDay(3 - 1 / 86_400);
    await tick(second.runtime);
    expect(await exitsTaken(second.api, 's')).toEqual([]);
    goToDay(3);
    await tick(second.runtime);
    await second.api.rebuild();
    await second.runtime.close();

    const third = await another();
    third.runtime.startProjector();
    third.runtime.startWorkers();
    goToDay(14);
    while ((await third.api.getSession('s')).status === 'active') await sleep(20);
    expect(await exitsTaken(third.api, 's')).toEqual(['remind', 'expire']);
    expect(await third.api.verify('s')).toMatchObject({ ok: true });
  });

  test('three runtimes that all find a timer due take it once', async () => {
    const { api, runtime, another, start, goToDay } = await waiting(store);
    const runtimes = [runtime, (await another()).runtime, (await another()).runtime];
    const ids = Array.from({ length: 20 }, (_, index) => `s${index}`);
    await Promise.all(ids.map(start));
    await runtime.services.projector.catchUp();
    goToDay(4);
    await Promise.all(runtimes.map(fireDue));
    // The read model still has them all as due.
    await Promise.all(runtimes.map(fireDue));
    for (const id of ids) expect(await exitsTaken(api, id)).toEqual(['remind']);
  });

  test('after downtime, timers are taken in the order that they came due', async () => {
    const nested = sketch([
      fork('docs', ['a', 'b'], 'done', timeout('expire', 'P14D', 'X'), timeout('nudge', 'P5D')),
      step('a', 'docs', timeout('too-late', 'P20D'), timeout('chase-a', 'P7D')),
      step('b', 'docs', timeout('waive-b', 'P2D', 'docs')),
      end('done'),
      abort('X'),
    ]);
    const { api, runtime, start, goToDay } = await waiting(store, nested);
    await start('s');
    for (const branch of ['a', 'b']) await api.send({ type: 'EnterBranch', session_id: 's', branch });
    goToDay(30);
    await tick(runtime);
    expect(await exitsTaken(api, 's')).toEqual(['waive-b', 'nudge', 'chase-a', 'expire']);
  });

  test('a timer from an earlier visit does nothing, though the read model and a cache still have it', async () => {
    const { runtime, another, start, goToDay } = await waiting(store);
    const { api } = await another();
    await start('s');
    await runtime.services.projector.catchUp();
    goToDay(2);
    const { session } = await api.send({ type: 'TakeExit', session_id: 's', node: 'wait', exit: 'again' });
    goToDay(4);
    await fireDue(runtime);
    expect((await api.getSession('s')).seq).toBe(session.seq);
    goToDay(5);
    await tick(runtime);
    expect(await exitsTaken(api, 's')).toEqual(['again', 'remind']);
  });
});

const children: ChildProcess[] = [];
const killChildren = () => children.forEach((child) => child.kill('SIGKILL'));
afterAll(killChildren);

test(
  `${WAITING_TIMERS} waiting timers survive kill -9, also halfway through the firing, and each fires once`,
  async () => {
    const { runtime, store } = await waiting('sqlite');
    const program = fileURLToPath(new URL('timer-process.js', import.meta.url));
    const fired = new Set<string>();
    let [position, firings] = ['', 0];

    async function readLog() {
      for (let atEnd = false; !atEnd;) {
        const page = await runtime.store.readAll(position, 1_000);
        ({ position, atEnd } = page);
        for (const { actor, session_id } of page.records.flatMap(sessionEvents)) {
          if (actor !== 'engine/timer') continue;
          fired.add(session_id);
          firings++;
        }
      }
    }

    async function run(day: number, plan: object = {}) {
      const argument = JSON.stringify({ options: store.options, nowMs: START_MS + day * DAY_MS, ...plan });
      const child = spawn(process.execPath, [program, argument], { stdio: 'inherit' });
      children.push(child);
      expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
    }

    await run(0, { sessions: WAITING_TIMERS, dieAtAppend: WAITING_TIMERS });
    await readLog();
    expect(firings).toBe(0);

    await run(4, { dieAtAppend: WAITING_TIMERS / 2 });
    await readLog();
    expect(firings).toBeGreaterThanOrEqual(WAITING_TIMERS / 2);
    expect(firings).toBeLessThan(WAITING_TIMERS);

    const both = Promise.all([run(4), run(4)]);
    while (fired.size < WAITING_TIMERS) await Promise.race([both, sleep(50).then(readLog)]);
    killChildren();
    await both;
    await readLog();
    expect([fired.size, firings]).toEqual([WAITING_TIMERS, WAITING_TIMERS]);
  },
  60_000 + 5 * WAITING_TIMERS,
);
