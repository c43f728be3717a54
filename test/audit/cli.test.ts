import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { filesHolding } from '../support/files.js';
import { publish } from '../support/publish.js';
import { walkVisa } from '../support/runtime.js';
import { runCli, spawnService, type TestService } from '../support/service.js';

const MARKER = 'marker-51be07';
const scratch = mkdtempSync(join(tmpdir(), 'storylines-'));
afterAll(() => rmSync(scratch, { recursive: true }));

describe.each(['--data', '--url'])('beside a running service, with %s', (flag) => {
  let service: TestService;
  let receipt: string;
  const cli = (...args: string[]) =>
    runCli([...args, flag, flag === '--url' ? service.url : service.store.options.dataDir]);

  beforeAll(async () => {
    service = await spawnService();
    await publish(service.client);
    const { events } = await walkVisa(service.client, 's', 6, { actor: 'desk', reason: 'asked by phone' });
    receipt = `13:${events[0]!.hash}`;
  });
  afterAll(() => service.stop());

  test('replay shows a moment, or the timeline', async () => {
    expect((await cli('replay', 's', '--seq', '5')).stdout).toContain('Fork collect: 1 of 3 completed');
    const { stdout } = await cli('replay', 's', '--timeline');
    expect(stdout).toMatch(/^1 +\S+Z +desk \(claimed\) +Started on "collect".* Reason: asked by phone$/m);
    expect(stdout).toMatch(/^invite +\S+Z +completed +[\d.]+ m?s$/m);
  });

  test('verify checks a receipt, in the store and in an exported file', async () => {
    const intact = { code: 0, stdout: `s is intact. Receipt: ${receipt}\n`, stderr: '' };
    expect(await cli('verify', 's', '--expect', receipt)).toEqual(intact);
    const bundle = (await cli('export', 's')).stdout;
    const file = join(scratch, 'dossier é.jsonl');
    writeFileSync(file, bundle);
    expect(await runCli(['verify', file, '--expect', receipt])).toEqual(intact);
    writeFileSync(file, bundle.replace('asked by phone', 'asked in person'));
    expect(await runCli(['verify', file])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/seq 1: .*hash_mismatch/),
    });
    expect((await cli('export', 's', '--format', 'csv')).stdout).toMatch(/^\uFEFFsession_id,seq,/);
  });

  test('erase asks first, then leaves no byte behind, and verify --all and rebuild still pass', async () => {
    await walkVisa(service.client, 'private', 3, { subject: MARKER, data: { passport: MARKER } });
    const { dataDir } = service.store.options;
    const holders = () => filesHolding(dataDir, MARKER);
    expect(await cli('erase', 'private')).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
    expect(holders()).not.toEqual([]);
    expect(await cli('erase', '--subject', MARKER, '--yes')).toMatchObject({ code: 0, stdout: 'Erased private.\n' });
    expect(holders()).toEqual([]);
    expect(await service.client.getSession('private')).toMatchObject({ status: 'erased', data: {} });
    expect(await cli('rebuild')).toMatchObject({ code: 0, stdout: expect.stringContaining('14 session events') });
    expect(await cli('verify', '--all')).toMatchObject({ code: 0, stdout: 'Sessions verified: 2. Failed: 0.\n' });
  });
});

test('a backup of a running service is a data folder that verifies', async () => {
  const service = await spawnService();
  try {
    await publish(service.client);
    await walkVisa(service.client, 's', 4);
    const backup = () => runCli(['backup', join(scratch, 'copy'), '--data', service.store.options.dataDir]);
    expect(await backup()).toMatchObject({ code: 0 });
    expect(await backup()).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^storylines: .* never overwrites[^\n]*\n$/),
    });
    const restored = await runCli(['verify', 's', '--json', '--data', join(scratch, 'copy')]);
    expect(JSON.parse(restored.stdout)).toEqual(await service.client.verify('s'));
  } finally {
    await service.stop();
  }
});
