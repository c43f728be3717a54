import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { programPath } from '../../tools/services/programs.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const FLAGS = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((it) => `--disable-${it}`);

/**
 * Gives each test of a file a way to open a page. The test fails if a page throws, breaks its content security
 * policy, or asks anything of another origin.
 */
export function useBrowser() {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: programPath('chromium'), args: [...FLAGS, '--no-first-run'] });
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  return async function open(url: string, options: BrowserContextOptions = {}) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on('request', (request) => request.url().includes(new URL(url).origin) || faults.push(request.url()));
    await page.exposeFunction('noteFault', (fault: string) => faults.push(fault));
    await page.addInitScript(
      `addEventListener('securitypolicyviolation', (it) => noteFault(it.violatedDirective + ' ' + it.sample))`,
    );
    await page.goto(url);
    return page;
  };
}

/** Waits until the place shows the text. */
export function shows(place: Page | Locator, text: string | RegExp) {
  return place.getByText(text).first().waitFor();
}

export const button = (place: Page | Locator, name: string) => place.getByRole('button', { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** In light and in dark, axe finds nothing serious, and the page does not scroll sideways. */
export async function expectAccessible(page: Page) {
  await page.evaluate(`if (!window.axe) { ${AXE} }`);
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<any>(`axe.run({ resultTypes: ['violations'], preload: false })`);
    const serious = violations
      .filter(({ impact }: any) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }: any) => nodes.map(({ html, failureSummary }: any) => `${id} ${html} ${failureSummary}`));
    expect({ colorScheme, serious }).toEqual({ colorScheme, serious: [] });
  }
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0);
}
