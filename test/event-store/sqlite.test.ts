import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { backupEventStore, chainHash, NO_HASH, openEventStore, type EventStore, type StoredRecord } from '#event-store';
import { filesHolding } from '../support/files.js';
import { appendAll, chain, newStream, readLog, recordAfter, START } from './records.js';

const WRITER = fileURLToPath(new URL('writer.js', import.meta.url));

let root: string;
let dataDir: string;
let cleanUps: (() => unknown)[];

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'storylines-'));
  dataDir = join(root, 'dätä 数据');
  cleanUps = [];
});

afterEach(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
  rmSync(root, { recursive: true });
});

async function open(folder = dataDir): Promise<EventStore> {
  const store = await openEventStore({ dataDir: folder });
  cleanUps.push(() => store.close());
  return store;
}

function startWriter({ stream = 'session-1', lastRevision = Infinity, fileBlocks = 'unlimited', user = '' }) {
  const command = [process.execPath, WRITER, dataDir, stream, String(lastRevision), user];
  const child = spawn('sh', ['-c', `ulimit -f ${fileBlocks}; exec "$@"`, 'sh', ...command]);
  let output = '';
  let errors = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stderr.on('data', (chunk) => (errors += chunk));
  const acknowledged = () => output.split('\n').slice(0, -1).map(Number);
  const ended = once(child, 'close').then(() => ({ acknowledged: acknowledged(), errors }));
  const kill = () => (child.kill('SIGKILL'), ended);
  cleanUps.push(kill);
  async function reaches(count: number) {
    while (acknowledged().length < count) await once(child.stdout, 'data');
  }
  return { ended, kill, reaches, acknowledged };
}

function expectUnbrokenChain(records: StoredRecord[]) {
  expect(records.map(({ revision, hash }) => [revision, hash])).toEqual(
    records.map(({ body }, index) => [index + 1, chainHash(records[index - 1]?.hash ?? NO_HASH, body)]),
  );
}

const modes = (folder: string) =>
  Object.fromEntries(['.', ...readdirSync(folder)].map((file) => [file, statSync(join(folder, file)).mode & 0o777]));

test('only its owner can read the folder', async () => {
  await (await open()).append(newStream(), recordAfter(START));
  expect(modes(dataDir)).toEqual({ '.': 0o700, 'events.db': 0o600, 'events.db-shm': 0o600, 'events.db-wal': 0o600 });
});

test('the appends of one turn share one commit', async () => {
  const store = await open();
  const walPages = () => statSync(join(dataDir, 'events.db-wal')).size / 4096;
  const before = walPages();
  await Promise.all(Array.from({ length: 64 }, () => store.append(newStream(), recordAfter(START))));
  // A commit for each would write at least three pages for each.
  expect(walPages() - before).toBeLessThan(32);
});

test('processes that create the store and race for one stream each win different revisions', async () => {
  const ends = await Promise.all([1, 2, 3, 4].map(() => startWriter({ lastRevision: 200 }).ended));
  expect(ends.map(({ errors }) => errors)).toEqual(['', '', '', '']);
  const records = await (await open()).read('session-1', 0, Infinity);
  expectUnbrokenChain(records);
  expect(ends.flatMap(({ acknowledged }) => acknowledged).sort((a, b) => a - b)).toEqual(
    Array.from({ length: 200 }, (_, index) => index + 1),
  );
});

test('kill -9 loses nothing that was acknowledged', async () => {
  const writer = startWriter({});
  await writer.reaches(100);
  const { acknowledged } = await writer.kill();
  const records = await (await open()).read('session-1', 0, Infinity);
  expect(records.length).toBeGreaterThanOrEqual(acknowledged.length);
  expectUnbrokenChain(records);
});

describe('truncated bytes', () => {
  // With this seed, DELETE under secure_delete leaves copies behind.
  test('are nowhere in the folder, however records lie in its pages', async () => {
    const [store] = [await open(), await open()];
    const heads = Array.from({ length: 120 }, () => START);
    const marker = (stream: number) => `<secret ${stream}>`;
    const append = (stream: number, text: string) =>
      store.append(`session-${stream}`, (heads[stream] = recordAfter(heads[stream], text, 0)) as StoredRecord);
    const sizes = fc.tuple(fc.nat(heads.length - 1), fc.integer({ min: 1, max: 60 }));
    const plan = fc.sample(fc.noBias(sizes), { seed: 1, numRuns: 2_500 });
    await Promise.all(plan.map(([stream, repeats]) => append(stream, marker(stream).repeat(repeats))));
    await append(0, marker(0).repeat(20_000));
    await Promise.all(heads.map((_, stream) => append(stream, 'erased')));

    expect(filesHolding(dataDir, marker(0))).not.toEqual([]);
    for (const [stream, { revision }] of heads.entries()) {
      await store.truncate(`session-${stream}`, revision);
      expect([stream, filesHolding(dataDir, marker(stream))]).toEqual([stream, []]);
    }
  });

  test('leave the WAL while another process writes', async () => {
    const writer = startWriter({});
    await writer.reaches(10);
    const store = await open();
    const [secret] = await appendAll(store, 'session-2', [recordAfter(START, 'passport 123')]);
    await appendAll(store, 'session-2', [recordAfter(secret)]);
    await store.truncate('session-2', 2);
    await writer.kill();
    expect(filesHolding(dataDir, 'passport 123')).toEqual([]);
  });

  test('are waited for while a reader holds them', async () => {
    const store = await open();
    const [secret] = await appendAll(store, 'session-1', [recordAfter(START, 'passport 123')]);
    await appendAll(store, 'session-1', [recordAfter(secret)]);
    const reader = new Sqlite(join(dataDir, 'events.db')).exec('BEGIN; SELECT * FROM records');
    let isDone = false;
    const truncating = store.truncate('session-1', 2).then(() => (isDone = true));
    expect(await store.append('session-2', recordAfter(START))).toBe(true);
    expect(isDone).toBe(false);
    reader.close();
    await truncating;
    expect(filesHolding(dataDir, 'passport 123')).toEqual([]);
  });
});

describe('a clear error', () => {
  test('for a full disk, which loses nothing that was acknowledged', async () => {
    const { acknowledged, errors } = await startWriter({ fileBlocks: '1000' }).ended;
    expect(errors).toMatch(/^StoreUnavailable: .*events\.db .*the disk is full/);
    expect(acknowledged.length).toBeGreaterThan(5);
    const store = await open();
    const records = await store.read('session-1', 0, Infinity);
    expect(records.map(({ revision }) => revision)).toEqual(acknowledged);
    expect(await store.append('session-1', recordAfter(records.at(-1)!))).toBe(true);
  });

  test.each([
    ['folder', 0o555, 0o666],
    ['file', 0o777, 0o444],
  ])('for a read-only %s', async (_what, folderMode, fileMode) => {
    await (await open()).close();
    chmodSync(root, 0o755);
    chmodSync(join(dataDir, 'events.db'), fileMode);
    chmodSync(dataDir, folderMode);
    cleanUps.push(() => chmodSync(dataDir, 0o700));
    // File modes do not bind root.
    const { errors } = await startWriter({ lastRevision: 0, user: process.getuid?.() === 0 ? 'nobody' : '' }).ended;
    expect(errors).toMatch(/^StoreUnavailable: .*events\.db cannot be written\. Give this user write access/);
  });

  test('for a file in place of the folder', async () => {
    writeFileSync(dataDir, '');
    await expect(open()).rejects.toThrow(/its path is not a folder/);
  });

  test.each([
    ['overwritten', (bytes: Buffer) => bytes.fill('junk')],
    ['cut short', (bytes: Buffer) => bytes.subarray(0, 8_192)],
  ])('for a file that was %s, which is left as it is', async (_how, damage) => {
    const store = await open();
    await appendAll(store, 'session-1', chain(3));
    await store.close();
    const file = join(dataDir, 'events.db');
    const damaged = damage(readFileSync(file));
    writeFileSync(file, damaged);
    await expect(open()).rejects.toThrow(/events\.db is damaged.*Restore it from a backup/);
    expect(readFileSync(file).equals(damaged)).toBe(true);
  });

  test('for a newer format', async () => {
    await (await open()).close();
    new Sqlite(join(dataDir, 'events.db')).exec('PRAGMA user_version = 2').close();
    await expect(open()).rejects.toThrow(/events\.db has format version 2.*reads up to 1\. Upgrade Storylines/);
  });
});

describe('a backup', () => {
  test('taken while another process writes is a private, usable data folder', async () => {
    const store = await open();
    await Promise.all(chain(20, 'x'.repeat(100_000)).map((record) => store.append('session-large', record)));
    await store.saveCheckpoint('publisher', '7');
    const writer = startWriter({});
    await writer.reaches(50);
    const acknowledgedBefore = writer.acknowledged().length;
    const target = join(root, 'backups', 'monday');
    await backupEventStore(dataDir, target);
    await writer.kill();
    expect(modes(target)).toEqual({ '.': 0o700, 'events.db': 0o600 });

    const restored = await open(target);
    const { records: log } = await readLog(restored);
    expect(log.length).toBeGreaterThanOrEqual(20 + acknowledgedBefore);
    expect(log).toEqual((await readLog(store)).records.slice(0, log.length));
    expect(await restored.loadCheckpoint('publisher')).toBe('7');
    expect(await restored.append('session-1', recordAfter(log.at(-1)!))).toBe(true);
  });

  test('never overwrites', async () => {
    await open();
    const target = join(root, 'backup');
    mkdirSync(target);
    writeFileSync(join(target, 'events.db'), 'an older backup');
    await expect(backupEventStore(dataDir, target)).rejects.toThrow(/is not empty, and a backup never overwrites/);
    expect(readFileSync(join(target, 'events.db'), 'utf8')).toBe('an older backup');
  });

  test('of a folder with no store creates nothing', async () => {
    await expect(backupEventStore(dataDir, join(root, 'backup'))).rejects.toThrow(/There is no event store at/);
    expect(readdirSync(root)).toEqual([]);
  });
});
