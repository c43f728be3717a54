import { expect, test } from '@jest/globals';
import { collect } from '../support/collect.js';
import { filesHolding } from '../support/files.js';
import { publish } from '../support/publish.js';
import { testRuntime, walkVisa } from '../support/runtime.js';

const MARKER = 'marker-c41d09';

/** A runtime that has been loaded until it commits and projects on other threads. */
async function busyRuntime() {
  const { api, runtime, another, store } = await testRuntime('sqlite', { threads: true });
  runtime.startProjector();
  await publish(api);
  const threads = [runtime.store, (runtime.services.projector as any).live].map((owner: any) => owner.thread);
  let sessions = 0;
  const round = (start = {}) =>
    Promise.all(Array.from({ length: 32 }, () => walkVisa(api, `s${sessions++}`, 6, start)));
  while (!threads.every(({ isReady }) => isReady)) await round();
  return { api, runtime, another, store, threads, round, sessions: () => sessions };
}

test('on other threads, conflicts are still caught, lists catch up and erasing leaves nothing', async () => {
  const { api, another, store, round, sessions } = await busyRuntime();
  const other = (await another({ threads: false })).api;
  const ids = Array.from({ length: 32 }, (_, index) => `raced${index}`);
  await Promise.all(ids.map((id) => walkVisa(api, id, 4)));
  await Promise.all(ids.map((session_id) => other.send({ type: 'EnterBranch', session_id, branch: 'invite' })));
  const last = await Promise.all(ids.map((session_id) => api.send({ type: 'TakeExit', session_id, node: 'i1' })));
  expect(last.map(({ session }) => session.status)).toEqual(ids.map(() => 'completed'));

  await round({ subject: MARKER });
  expect((await api.erase({ subject: MARKER })).erased).toHaveLength(32);
  const { dataDir } = store.options;
  expect(filesHolding(dataDir, MARKER)).toEqual([]);
  expect((await api.statistics('visa')).sessions).toMatchObject({ completed: sessions(), erased: 32, active: 0 });
});

test('when its threads die, the work goes on without them and nothing is lost', async () => {
  const { api, threads, round, sessions } = await busyRuntime();
  await Promise.all(threads.map(({ running }) => running.worker.terminate()));
  await round();
  expect((await collect(api.verifyAll())).filter(({ ok }) => ok)).toHaveLength(sessions());
});
