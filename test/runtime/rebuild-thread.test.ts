import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, jest, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import type { Runtime } from '#runtime';
import { collect } from '../support/collect.js';
import { filesHolding } from '../support/files.js';
import { publish } from '../support/publish.js';
import { testRuntime, walkVisa } from '../support/runtime.js';
import type { StoreName } from '../support/stores.js';

const MARKER = 'marker-7be210';

/** With 730 sessions, the log is longer than one page of a rebuild. */
async function filled(store: StoreName, sessions: number) {
  const opened = await testRuntime(store);
  await publish(opened.api);
  await walkVisa(opened.api, 'marked', 2, { subject: MARKER });
  await Promise.all(Array.from({ length: sessions }, (_, n) => walkVisa(opened.api, `s${n}`)));
  await opened.runtime.catchUp();
  return opened;
}

const followers = ({ services }: Runtime) => [...(services.projector as any).threaded];

async function workerOfRebuild(runtime: Runtime) {
  while (!followers(runtime)[0]?.thread.isReady) await yieldTurn();
  return followers(runtime)[0].thread.running.worker;
}

test.each(['sqlite', 'postgres'] as const)(
  'on %s, a rebuild reads the log on a thread that then ends',
  async (store) => {
    const { api, runtime } = await filled(store, 10);
    const before = await api.statistics('visa');
    const readAll = jest.spyOn(runtime.store, 'readAll');
    expect(await api.rebuild()).toMatchObject({ events: 135 });
    expect(readAll).not.toHaveBeenCalled();
    expect(followers(runtime)).toEqual([]);
    expect(await api.statistics('visa')).toEqual(before);
  },
);

test('commands and an erasure during a rebuild are in its result', async () => {
  const { api, runtime, store } = await filled('sqlite', 730);
  const rebuilt = api.rebuild();
  await workerOfRebuild(runtime);
  await Promise.all([walkVisa(api, 'late'), api.erase({ subject: MARKER }), rebuilt]);
  expect((await api.statistics('visa')).sessions).toMatchObject({ completed: 731, erased: 1, active: 0 });
  const { dataDir } = store.options;
  expect(filesHolding(dataDir, MARKER)).toEqual([]);
});

test('a rebuild whose thread dies still finishes', async () => {
  const { api, runtime } = await filled('sqlite', 730);
  const rebuilt = api.rebuild();
  await (await workerOfRebuild(runtime)).terminate();
  expect(await rebuilt).toMatchObject({ events: 730 * 13 + 5 });
  expect((await collect(api.verifyAll())).filter(({ ok }) => ok)).toHaveLength(731);
});

test('closing ends a rebuild and its thread, and the old read model stays', async () => {
  const { api, runtime, another } = await filled('sqlite', 730);
  const failure = api.rebuild().catch((error) => error);
  const worker = await workerOfRebuild(runtime);
  await runtime.close();
  expect(worker.threadId).toBe(-1);
  expect(await failure).toMatchObject({ code: 'unavailable' });
  expect((await (await another()).api.statistics('visa')).sessions).toMatchObject({ completed: 730, active: 1 });
});

test('a rebuild that meets a closing runtime starts no thread', async () => {
  const { api, runtime } = await filled('sqlite', 1);
  await runtime.services.projector.close();
  await expect(api.rebuild()).rejects.toMatchObject({ code: 'unavailable' });
  expect(followers(runtime)).toEqual([]);
});

test("closing does not wait for a rebuild that waits for another process's lock", async () => {
  const { api, runtime, store } = await filled('sqlite', 1);
  const other = new Sqlite(join(store.options.dataDir, 'read-model.db'));
  const failure = api.rebuild().catch((error) => error);
  while (followers(runtime).length === 0) await yieldTurn();
  other.exec('BEGIN IMMEDIATE');
  await workerOfRebuild(runtime);
  await runtime.close();
  other.close();
  expect(await failure).toMatchObject({ code: 'unavailable' });
});

test('in a host that may start no thread, a rebuild warns and finishes', async () => {
  const { store } = await filled('sqlite', 1);
  const program = `
    const { openStorylines } = await import('storylines');
    const storylines = await openStorylines({ dataDir: process.argv[1] });
    console.log((await storylines.rebuild()).events);
    await storylines.close();`;
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const flags = [permission, '--allow-fs-read=*', '--allow-fs-write=*', '--allow-addons', '--input-type=module'];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [
    ...flags,
    '-e',
    program,
    store.options.dataDir,
  ]);
  expect(stdout).toBe('18\n');
  expect(stderr).toContain('failed (ERR_ACCESS_DENIED). Its work goes on in the main thread.');
});

test('a relative data folder stays the same one after the host changes its working folder', async () => {
  const { another, store } = await filled('sqlite', 1);
  const { dataDir } = store.options;
  const [home, elsewhere] = [process.cwd(), join(dataDir, 'elsewhere')];
  mkdirSync(elsewhere);
  try {
    process.chdir(dirname(dataDir));
    const { api } = await another({ dataDir: basename(dataDir) });
    process.chdir(elsewhere);
    expect(await api.rebuild()).toMatchObject({ events: 18 });
    expect(readdirSync(elsewhere)).toEqual([]);
  } finally {
    process.chdir(home);
  }
});
