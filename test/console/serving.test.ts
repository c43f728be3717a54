import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { freePort } from '../../tools/services/server.js';
import { publish } from '../support/publish.js';
import { spawnService, type ServiceProcess } from '../support/service.js';
import { type FreshStore, freshStore } from '../support/stores.js';
import { button, expectAccessible, shows, useBrowser } from './browser.js';

const ADMIN_KEY = 'a-key-for-the-tests-of-the-console-only';
const open = useBrowser();
let options: { store: FreshStore; env: Record<string, string> };
let service: ServiceProcess;

beforeAll(async () => {
  options = {
    store: await freshStore('sqlite'),
    env: { STORYLINES_ADMIN_KEY: ADMIN_KEY, PORT: `${await freePort()}` },
  };
  service = await spawnService(options);
  await publish(service.client);
  await service.client.send({ type: 'StartSession', session_id: 's1', storyline: 'visa' });
});
afterAll(async () => {
  await service.stop();
  await options.store.close();
});

async function openWith(key: string, path: string) {
  const page = await open(service.url + path);
  await page.getByLabel('API key').fill(key);
  await page.keyboard.press('Enter');
  return page;
}

test('every view is the one page, under a strict policy; it and its assets need no key', async () => {
  const html = await (await fetch(service.url)).text();
  for (const path of ['/', '/new', '/storylines', '/storylines/a.b/edit?version=2', '/sessions', '/sessions/a:b']) {
    const response = await fetch(service.url + path);
    expect([path, await response.text()]).toEqual([path, html]);
    expect(response.headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'self'; style-src 'self';/,
    );
    expect(response.headers.get('cache-control')).toContain('max-age=0');
  }
  const script = await fetch(service.url + /src="(.*?)"/.exec(html)![1]);
  expect([script.status, script.headers.get('cache-control')]).toEqual([200, 'public, max-age=31536000, immutable']);
  await script.body!.cancel();
  for (const path of ['/assets/gone.js', '/assets/', '/v1/nothing', '/nothing']) {
    const response = await fetch(service.url + path);
    expect([path, response.status, ((await response.json()) as any).code]).toEqual([path, 404, 'not_found']);
  }
});

test('it asks for a key, keeps the deep link, says what the key may not do, and asks again once it is revoked', async () => {
  const { secret } = await service.client.createKey({ name: 'desk', roles: ['driver'] });
  const page = await openWith('not-a-key', '/sessions/s1');
  await shows(page.getByRole('alert'), 'unauthenticated');
  await expectAccessible(page);
  await page.getByLabel('API key').fill(secret);
  await button(page, 'Continue').click();
  await button(page, 'Enter Passport').click();
  await shows(page, '· desk');
  expect(page.url()).toBe(`${service.url}/sessions/s1`);
  await button(page, 'Verify').click();
  await shows(page.getByRole('alert'), '"auditor"');
  await service.client.revokeKey('desk');
  await shows(page, 'Your key is no longer accepted');
});

test('a session goes on live after the service was down', async () => {
  const page = await openWith(ADMIN_KEY, '/sessions/s1');
  await button(page, 'Enter Bank statement').waitFor();
  await service.kill('SIGKILL');
  await shows(page, 'Not connected');
  service = await spawnService(options);
  await service.client.send({ type: 'EnterBranch', session_id: 's1', branch: 'bank' });
  await button(page, 'bank ok').waitFor();
  await page.getByRole('button', { name: /Branch entered bank/ }).waitFor();
});
