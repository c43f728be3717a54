import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { readStorylineText } from '#storyline-file';
import { publish } from '../support/publish.js';
import { spawnService, type TestService } from '../support/service.js';
import { end, fork, sketch, step } from '../support/sketch.js';
import { button, expectAccessible, region, shows, useBrowser } from './browser.js';

const example = (name: string) => readFileSync(new URL(`../../examples/${name}`, import.meta.url), 'utf8');
const open = useBrowser();
let service: TestService;

beforeAll(async () => {
  service = await spawnService();
  await publish(service.client);
});
afterAll(() => service.stop());

const send = (session_id: string, command: any) => service.client.send({ session_id, ...command });
const start = (id: string, storyline: string, rest = {}) => send(id, { type: 'StartSession', storyline, ...rest });
const joinOf = (page: Page, key: string) => page.locator(`[data-join="${key}"]`);
const nodeIn = (page: Page, key: string, state: string) => page.locator(`[data-node="${key}"][data-state="${state}"]`);

async function confirm(page: Page, name: string, fields: Record<string, string> = {}) {
  const dialog = page.getByRole('dialog');
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await button(dialog, name).click();
}

test('author, repair, publish, run to the join beside a second client, scrub back, verify and export', async () => {
  const page = await open(`${service.url}/storylines`);
  await page.getByRole('link', { name: 'New storyline' }).click();
  const sound = example('visa.yaml');
  const faulty = sound.replace(/(label: bank ok\s+to_node_key:) collect/, '$1 submit');
  await page
    .getByLabel('Open a file')
    .setInputFiles({ name: 'visa.yaml', mimeType: 'text/yaml', buffer: Buffer.from(faulty) });
  await region(page, 'Findings')
    .getByRole('button', { name: /join_bypassed/ })
    .click();
  const traced = await page
    .locator('[data-node][data-traced]')
    .evaluateAll((all) => all.map((it: any) => it.dataset.node));
  expect(traced).toEqual(['collect', 'b1', 'submit']);
  await expectAccessible(page);

  // The finding has put the cursor on its line.
  await page.keyboard.press('End');
  for (let left = 'submit'.length; left > 0; left--) await page.keyboard.press('Backspace');
  await page.keyboard.type('collect');
  await shows(page, 'No errors');
  await page.reload();
  expect(await page.getByLabel('Storyline, as YAML or JSON').inputValue()).toBe(sound);
  await button(page, 'Save draft').click();
  await button(page, 'Publish').click();
  await button(page, 'Start a session').click();
  await expectAccessible(page);
  await confirm(page, 'Start', { Subject: 'Ana', Data: '{"trip": "Lisbon"}' });

  await shows(joinOf(page, 'collect'), '0 of 3');
  const id = new URL(page.url()).pathname.split('/').at(-1)!;
  await button(page, 'Enter Passport').press('Enter');
  await button(page, 'passport ok').press('Enter');
  await page.keyboard.type('Valid for nine years');
  await page.keyboard.press('Enter');
  await shows(joinOf(page, 'collect'), '1 of 3');

  await send(id, { type: 'EnterBranch', branch: 'bank' });
  await nodeIn(page, 'b1', 'active').waitFor();
  await expect(send(id, { type: 'TakeExit', node: 'collect', exit: 'all documents cleared' })).rejects.toThrow();
  await send(id, { type: 'TakeExit', node: 'b1', exit: 'bank ok', actor: 'bank-agent', reason: 'Funds suffice' });
  await shows(joinOf(page, 'collect'), '2 of 3');
  for (const text of ['Valid for nine years', 'join_is_automatic', 'bank-agent (claimed)', 'Funds suffice']) {
    await shows(region(page, 'Timeline'), text);
  }
  await expectAccessible(page);

  await button(page, 'Enter Invitation letter').click();
  await button(page, 'invite ok').click();
  await confirm(page, 'Take exit');
  await nodeIn(page, 'submit', 'completed').waitFor();
  await shows(joinOf(page, 'collect'), '3 of 3');
  expect(await service.client.getSession(id)).toMatchObject({
    status: 'completed',
    subject: 'Ana',
    data: { trip: 'Lisbon' },
  });

  await page.getByRole('slider').press('Home');
  for (let seq = 1; seq < 6; seq++) await page.keyboard.press('ArrowRight');
  await page.waitForURL(/\?seq=6$/);
  await page.reload();
  await shows(joinOf(page, 'collect'), '1 of 3');
  const branches = await page.locator('[data-branch]').evaluateAll((all) => all.map((it: any) => it.dataset.state));
  expect(branches).toEqual(['completed', 'active', 'pending']);
  expect(await button(page, 'bank ok').isDisabled()).toBe(true);
  await button(page, 'Latest').click();
  await nodeIn(page, 'submit', 'completed').waitFor();

  await button(page, 'Verify').click();
  await shows(page, (await service.client.verify(id)).hash);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('Funds suffice');
}, 120_000);

test('an edit is saved as the next version, errors and all, and an older version can be published again', async () => {
  await publish(service.client, 'short', sketch([step('a', 'z'), end('z')]));
  await publish(service.client, 'short', sketch([step('a', 'b'), step('b', 'z'), end('z')]));
  const page = await open(`${service.url}/storylines/short/edit`);
  const source = page.getByLabel('Storyline, as YAML or JSON');
  await source.fill((await source.inputValue()).replace('to_node_key: z', 'to_node_key: nowhere'));
  await button(page, 'Save draft').click();
  await page.waitForURL(/short\?version=3$/);
  await shows(region(page, 'Graph'), 'nowhere?');
  expect(await button(page, 'Publish').isDisabled()).toBe(true);
  await page.getByRole('link', { name: /^v1/ }).click();
  await button(page, 'Roll back to v1').click();
  await button(page, 'Start a session').waitFor();
  expect(await service.client.getStoryline('short')).toMatchObject({ latest_version: 3, published_version: 1 });
});

test('a command whose answer was lost acts once when its button is pressed again', async () => {
  const page = await open(`${service.url}/storylines/visa`);
  const started = new Set<string>();
  await page.route('**/v1/commands', async (route) => {
    started.add((await (await route.fetch()).json()).session_id);
    await route.abort();
  });
  await button(page, 'Start a session').click();
  await confirm(page, 'Start');
  await shows(page.getByRole('alert'), 'No answer');
  await page.unrouteAll();
  await confirm(page, 'Start');
  await page.waitForURL(/sessions/);
  expect([...started]).toEqual([page.url().split('/').at(-1)]);
});

test('on a phone: guards, deadlines and a quorum; set data, reopen and cancel', async () => {
  await service.client.createStoryline(readStorylineText(example('family-visa.yaml')).storyline!);
  await service.client.publish('family-visa');
  await start('family', 'family-visa', { data: { purpose: 'visit', travellers: { anna: {} } } });
  const page = await open(`${service.url}/sessions/family`, { viewport: { width: 375, height: 720 } });
  const now = region(page, 'Tasks and options');
  await shows(now, 'remind in 3 d');
  await button(page, 'Enter Proof of address').click();
  await shows(now.locator('[data-branch="address"]'), '0 of 2');
  await button(page, 'Enter Passport (anna)').click();
  await button(page, 'valid guard not met').click();
  await confirm(page, 'Take exit');
  await shows(page.getByRole('alert'), /condition_not_met|expression_failed/);
  await confirm(page, 'Take exit', { Data: '{oops' });
  await shows(page.getByRole('alert'), 'The data is not JSON');
  await confirm(page, 'Take exit', { Data: '{"travellers": {"anna": {"passport_expires": "2099-01-01"}}}' });
  await shows(now, '1 of 3');
  await expectAccessible(page);

  await button(page, 'Set data').click();
  await confirm(page, 'Set data', { Data: '{"travellers": {"ben": {}}}' });
  await shows(now, '1 of 4');
  await button(page, 'Reopen Passport (anna)').click();
  await confirm(page, 'Reopen', { Reason: 'Blurred' });
  await shows(now, '0 of 4');
  await button(page, 'Cancel session').click();
  await confirm(page, 'Cancel session');
  await shows(now, 'It was cancelled');
}, 120_000);

test("users' text stays text, from the overview through the filters to a session", async () => {
  const markup = '<img src=x onerror=alert(1)><b id=made>50%25</b>';
  const graph = sketch([
    { ...fork('all', [{ key: 'a', label: markup, to_node_key: 'a' }], 'done'), title: markup, task: markup },
    step('a', { label: markup, to_node_key: 'all' }),
    end('done'),
  ]);
  await service.client.createStoryline({ agent_name: markup, key: 'текст', name: markup, graph });
  await service.client.publish('текст');
  await start('other', 'текст');
  await start('сеанс:1@x', 'текст', { subject: markup });
  await send('сеанс:1@x', { type: 'EnterBranch', branch: 'a', actor: markup, reason: markup });

  const page = await open(`${service.url}/?storyline=текст`);
  const waiting = region(page, 'Branches that sessions wait on');
  await shows(waiting, '2');
  await expectAccessible(page);
  await waiting.getByRole('link', { name: 'a' }).click();
  await shows(page, '2 sessions');
  await page.getByLabel('Subject').fill(markup);
  await page.keyboard.press('Enter');
  await shows(page, '1 session,');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'сеанс:1@x' }).click();
  for (const name of ['Graph', 'Tasks and options', 'Timeline'])
    await shows(region(page, name).locator(':is(b, small)'), markup);
  expect(await page.title()).toBe(`${markup} · Storylines`);
  expect(await page.locator('#made, main img').count()).toBe(0);
}, 120_000);

test('a fork of 1,000 branches with a history of 10,000 events draws only what is in sight', async () => {
  const keys = Array.from({ length: 1000 }, (_, at) => `b${at}`);
  const branches = keys.map((key) => ({ key, to_node_key: key, auto_enter: true }));
  const steps = keys.map((key) => step(key, { key: 'ok', to_node_key: 'all' }, { key: 'stop', to_node_key: 'all' }));
  await publish(
    service.client,
    'wide',
    sketch([
      fork('all', branches, 'done', { key: 'again', to_node_key: 'all', leaves_fork: true }),
      ...steps,
      end('done'),
    ]),
  );
  await start('wide', 'wide');
  for (let pass = 0; pass < 5; pass++) await send('wide', { type: 'TakeExit', node: 'all', exit: 'again' });

  const page = await open(`${service.url}/sessions/wide`);
  await shows(page, '11,012 / 11,012');
  await page.getByLabel('Find a branch').fill('b987');
  await button(page, 'ok').click();
  await confirm(page, 'Take exit');
  await shows(region(page, 'Tasks and options'), '1 of 1,000');
  await page.getByLabel('Go to a node').selectOption('b987');
  await nodeIn(page, 'b987', 'visited').waitFor();
  await page.getByLabel('Search the timeline').fill('session started');
  await region(page, 'Timeline')
    .getByRole('button', { name: /Session started/ })
    .click();
  await shows(page, 'After event 1');
  expect(await page.locator('[data-node], li').count()).toBeLessThan(200);
}, 120_000);

test('a session that does not exist says so, and one that is erased while it is shown is gone from the page', async () => {
  const page = await open(`${service.url}/sessions/late`);
  await shows(page.getByRole('alert'), 'session_not_found');
  await start('late', 'visa', { subject: 'Zora' });
  await button(page, 'Try again').click();
  await shows(joinOf(page, 'collect'), '0 of 3');
  await service.client.erase({ session_id: 'late' });
  await shows(page, 'This session was erased');
  expect(await page.content()).not.toContain('Zora');
});
