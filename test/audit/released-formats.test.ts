import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { NO_HASH, openEventStore, sealRecord } from '#event-store';
import { verifyBundle } from '#runtime';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { answerOf, testRuntime } from '../support/runtime.js';
import { freshStore, STORES } from '../support/stores.js';

// The files were written by the first release. They never change: a new format gets a new folder.
const fixture = (name: string) => new URL(`../fixtures/format-1/${name}`, import.meta.url);
const expected = JSON.parse(readFileSync(fixture('expected.json'), 'utf8'));

async function releasedFolder() {
  const folder = await freshStore('sqlite');
  copyFileSync(fixture('events.db'), join(folder.options.dataDir, 'events.db'));
  return folder;
}

async function expectWhole({ api, runtime }: Pick<Awaited<ReturnType<typeof testRuntime>>, 'api' | 'runtime'>) {
  const { storylines } = await api.listStorylines();
  expect(storylines.map((it) => [it.key, it.latest_version, it.published_version].join(' '))).toEqual(
    expected.storylines,
  );
  for (const [id, { status, receipt }] of Object.entries<any>(expected.sessions)) {
    expect(await api.verify(id, { expect: receipt })).toMatchObject({ session_id: id, problems: [] });
    expect(await api.getSession(id)).toMatchObject({ session_id: id, status });
  }
  expect(await collect(api.verifyAll())).toHaveLength(Object.keys(expected.sessions).length);

  const desk = runtime.as(await runtime.keys.authenticate(expected.desk_key));
  const enter = { type: 'EnterBranch', session_id: 'open', branch: 'bank' } as const;
  expect(await answerOf(desk.send({ ...enter, command_id: 'too-early' }))).toMatchObject({ duplicate: true });
  expect((await desk.send(enter)).session.forks).toMatchObject([{ completed: 1 }]);
  expect((await desk.getSession('timed')).deadlines).toMatchObject([{ exit: 'expire' }]);
}

test('a data folder of format 1 opens whole, and its sessions go on', async () => {
  const folder = await releasedFolder();
  const opened = await testRuntime('sqlite', folder.options);
  await expectWhole(opened).finally(() => opened.runtime.close().then(folder.close));
});

test.each(STORES.filter((name) => name !== 'sqlite'))('records of format 1 read the same from %s', async (name) => {
  const opened = await testRuntime(name);
  const folder = await releasedFolder();
  const source = await openEventStore(folder.options);
  const { records } = await source.readAll('', 1_000);
  await source.close().then(folder.close);
  for (const { stream, ...record } of records) {
    // An erased stream begins with its tombstone, so it needs stand-ins for the records that were removed.
    const isTombstone = record.body.includes('"SessionErased"');
    for (let revision = 1; isTombstone && revision < record.revision; revision++) {
      await opened.runtime.store.append(stream, { ...record, revision });
    }
    expect(await opened.runtime.store.append(stream, record)).toBe(true);
    if (isTombstone) await opened.runtime.store.truncate(stream, record.revision);
  }
  await expectWhole(opened);
});

test('a bundle of format 1 verifies', async () => {
  const lines = readFileSync(fixture('open.jsonl'), 'utf8').split('\n');
  expect(await verifyBundle(lines, expected.sessions.open.receipt)).toMatchObject({ ok: true });
});

test.each(STORES)('a record from a newer release is refused by name on %s', async (name) => {
  const { api, runtime } = await testRuntime(name);
  await publish(api);
  const future: any = { v: 2, at: expected.now, seq: 1, command: {}, events: [] };
  await runtime.store.append('session-s', sealRecord({ revision: 0, hash: NO_HASH }, future));
  const message = 'has format version 2, and this release of Storylines reads up to 1. Upgrade Storylines.';
  await expect(api.send({ type: 'CancelSession', session_id: 's' })).rejects.toThrow(message);
  await expect(api.verify('s')).rejects.toThrow(message);
});
