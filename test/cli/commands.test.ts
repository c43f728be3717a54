import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { ADMIN_KEY, clear, enter, start } from '../http/calls.js';
import { publish } from '../support/publish.js';
import { runCli, spawnService, startService } from '../support/service.js';
import { freshStore } from '../support/stores.js';

const folder = mkdtempSync(join(tmpdir(), 'storylines-данные '));
afterAll(() => rmSync(folder, { recursive: true }));

test('demo shows the renewal, a refused early submit and one join, whatever the environment names', async () => {
  const { code, stdout, stderr } = await runCli(['demo'], { env: { DATABASE_URL: 'not a URL' } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/ExitTaken p1 → renew.*REFUSED {2}join_is_automatic.*JoinFired collect → submit/s);
  expect(stdout).toContain('with 1 join and 1 refusal');
});

test("serve --examples prints a call that works, and leaves the user's own version published", async () => {
  const store = await freshStore('sqlite');
  const own = join(folder, 'own.json');
  writeFileSync(own, readFileSync('examples/onboarding.json', 'utf8').replace('"name": "', '"name": "Our '));
  const { key } = JSON.parse((await runCli(['publish', own, '--json', '--data', store.options.dataDir])).stdout);
  const { client, output, stop } = await spawnService({ store, args: ['--examples'] });
  try {
    const { storylines } = await client.listStorylines();
    expect(storylines.map(({ key }) => key)).toEqual(expect.arrayContaining(['visa-docs', key]));
    expect(storylines.filter((it) => it.published_version !== 1)).toEqual([]);
    expect((await client.getStoryline(key)).name).toMatch(/^Our /);
    const command = JSON.parse(/curl .* -d '(.*)'/.exec(output())![1]!);
    expect((await client.send(command)).session.options).toHaveLength(3);
  } finally {
    await stop();
    await store.close();
  }
});

test('publish saves a valid file once, and nothing of a file with errors', async () => {
  const data = join(folder, 'published');
  const broken = join(folder, 'broken.yaml');
  writeFileSync(broken, readFileSync('examples/visa.yaml', 'utf8').replace('to_node_key: p1 }', 'to_node_key: p9 }'));
  expect(await runCli(['publish', broken, '--data', data])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/broken\.yaml:\d+:\d+: error branch_target_missing/),
  });
  expect(existsSync(data)).toBe(false);
  for (let times = 0; times < 2; times++) {
    const published = await runCli(['publish', 'examples/visa.yaml', '--data', data]);
    expect(published).toEqual({ code: 0, stdout: 'Published visa-docs version 1.\n', stderr: '' });
  }
});

test("sessions catches up, filters and shows one, and users' text cannot steer the terminal", async () => {
  const service = await startService({ app: 'command', store: 'postgres' });
  try {
    const { client, store } = service;
    const sessions = (...args: string[]) => runCli(['sessions', ...args], { env: store.env, cwd: folder });
    const hostile = 'Ana\u001b[2J\u009b2J\nfake row';
    await publish(client);
    await client.send({ ...start('waits'), subject: hostile, data: { note: hostile } });
    for (const command of [start('done'), enter('done', 'bank'), clear('done', 'bank')]) await client.send(command);

    const table = await sessions('--waiting-on', 'bank', '--version', '1');
    expect(table.stdout).toMatch(/^SESSION .*\nwaits +visa v1 +active +Ana.*passport, bank, invite\n$/);
    const one = await sessions('waits');
    expect(one.stdout).toContain('Fork collect: 0 of 3 completed');
    const json = await sessions('waits', '--json');
    expect(JSON.parse(json.stdout).subject).toBe(hostile);
    for (const { stdout } of [table, one, json]) expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    expect(await sessions('--status', 'activ')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"active"?'),
    });
  } finally {
    await service.stop();
  }
});

test('a read command on a missing folder says so and creates nothing', async () => {
  const { code, stderr } = await runCli(['sessions'], { cwd: folder });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^storylines: .*\.storylines holds no Storylines data.*--data.*\n$/);
  expect(existsSync(join(folder, '.storylines'))).toBe(false);
});

test('keys are made, listed and revoked, through a service or on its folder', async () => {
  const service = await startService({ env: { STORYLINES_ADMIN_KEY: ADMIN_KEY } });
  try {
    const remote = (key: string, ...args: string[]) =>
      runCli([...args, '--url', service.url], { env: { STORYLINES_KEY: key } });
    const local = (...args: string[]) => runCli([...args, '--data', service.store.options.dataDir]);
    const made = await remote(ADMIN_KEY, 'keys', 'create', 'bot', '--roles', 'driver,officer', '--agent-name', 'Visa');
    const secret = made.stdout.trim();
    expect(await remote(secret, 'sessions')).toMatchObject({ code: 0, stdout: 'No sessions match.\n' });
    expect((await local('keys', 'revoke', 'bot')).code).toBe(0);
    expect(await remote(secret, 'sessions')).toMatchObject({ code: 1, stderr: expect.stringContaining('revoked') });
    const { stdout } = await local('keys', 'list');
    expect(stdout).toMatch(/^bot +driver,officer +Visa +\S+Z +\S+Z$/m);
    expect(stdout).not.toContain(secret);
  } finally {
    await service.stop();
  }
});

test('every mistake in the configuration is named, without its value', async () => {
  const env = { STORYLINES_MAX_NODE: '5', STORYLINES_ADMIN_KEY: 'hunter2', LOG_LEVEL: 'loud', KAFKA_BROKERS: 'kafka' };
  const { code, stderr } = await runCli(['serve', '--port', '70000'], { env, cwd: folder });
  expect(code).toBe(1);
  expect(stderr.split('\n').map((line) => line.trim().split(' ')[0])).toEqual([
    'storylines:',
    'STORYLINES_MAX_NODE',
    '--port',
    'LOG_LEVEL',
    'STORYLINES_ADMIN_KEY',
    'KAFKA_BROKERS',
    '',
  ]);
  expect(stderr).toContain('the nearest is STORYLINES_MAX_NODES');
  expect(stderr).not.toContain('hunter2');
});

test('docs/cli.md names every command', async () => {
  const { stdout } = await runCli(['--help']);
  const names = [...stdout.split('Commands:')[1]!.matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name);
  const manual = readFileSync('docs/cli.md', 'utf8');
  expect(names.filter((name) => !manual.includes(`\`${name}`))).toEqual(['help']);
});
