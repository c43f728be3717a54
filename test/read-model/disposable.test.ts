import { copyFile, open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { openEventStore } from '#event-store';
import { queryPostgres } from '../support/stores.js';
import { freshPlace, openModel, openWorld, World } from './world.js';

async function projected(name: 'sqlite' | 'postgres') {
  const world = await openWorld(name);
  await world.start('a');
  const { projector, readModel } = await world.reader();
  await projector.catchUp();
  if (name === 'sqlite') await readModel.close();
  return { world, file: join(world.place.options.dataDir, 'read-model.db') };
}

async function expectToBeMadeAgain(world: World) {
  const { projector, queries, ids } = await world.reader();
  expect(await queries.projected('a')).toBeUndefined();
  expect((await queries.load('a')).status).toBe('active');
  await projector.catchUp();
  expect(await ids()).toEqual(['a']);
}

test.each([
  ['missing', (file: string) => rm(file)],
  ['not a database', (file: string) => writeFile(file, 'junk'.repeat(5000))],
  ['of an older layout', (file: string) => new Sqlite(file).exec('PRAGMA user_version = -1').close()],
  [
    'damaged past its first page',
    async (file: string) => {
      const handle = await open(file, 'r+');
      await handle.write(Buffer.alloc(4 * 4096, 0xee), 0, undefined, 2 * 4096);
      await handle.close();
    },
  ],
])('a file that is %s is made again', async (_, spoil) => {
  const { world, file } = await projected('sqlite');
  await spoil(file);
  await expectToBeMadeAgain(world);
});

test('a reader that has the file open follows when another replaces it', async () => {
  const { world, file } = await projected('sqlite');
  const { ids } = await world.reader();
  expect(await ids()).toEqual(['a']);
  for (const suffix of ['', '-wal', '-shm']) await rm(file + suffix, { force: true });
  await world.start('b');
  const { projector } = await world.reader();
  await projector.catchUp();
  expect(await ids()).toEqual(['b', 'a']);
  await world.start('c');
  await projector.catchUp();
  expect(await (await world.reader()).ids()).toEqual(['c', 'b', 'a']);
});

test.each([
  'DROP TABLE storylines_read_marks',
  "UPDATE storylines_formats SET version = 0 WHERE store = 'read model'",
  "DELETE FROM storylines_formats WHERE store = 'read model'",
])('the tables are made again after %s', async (sql) => {
  const { world } = await projected('postgres');
  await queryPostgres(world.place.options.databaseUrl!, sql);
  await expectToBeMadeAgain(world);
});

test('a newer layout is left alone, since a newer release may be using it', async () => {
  const { world, file } = await projected('sqlite');
  new Sqlite(file).exec('PRAGMA user_version = 999').close();
  await expect(openModel(world.place)).rejects.toThrow(/format version 999/);
});

test('a read model that is ahead of a restored backup is made again', async () => {
  const [world, restored] = [await openWorld('sqlite'), await freshPlace('sqlite')];
  await world.start('a');
  for (const name of ['events.db', 'events.db-wal']) {
    await copyFile(join(world.place.options.dataDir, name), join(restored.options.dataDir, name));
  }
  await world.finish('a');
  await (await world.reader()).projector.catchUp();
  const store = await openEventStore(restored.options);
  await expectToBeMadeAgain(new World(world.place, store)).finally(() => store.close());
});

test('a lock that another process holds stops neither this thread nor queries', async () => {
  const { world, file } = await projected('sqlite');
  const { projector, ids } = await world.reader();
  const other = new Sqlite(file).exec('BEGIN IMMEDIATE');
  await world.start('b');
  const catchingUp = projector.catchUp();
  for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
  expect(await ids()).toEqual(['a']);
  other.close();
  await catchingUp;
  expect(await ids()).toEqual(['b', 'a']);
});
