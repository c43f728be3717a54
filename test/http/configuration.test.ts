import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { DEFAULT_LIMITS } from '#engine';
import { readConfig } from '#service/setup';
import { configurationPage } from '../../tools/configuration-page.js';

test('the defaults are loopback, port 7700 and the default limits', () => {
  const defaults = { HOST: '127.0.0.1', PORT: 7700, STORYLINES_DATA: './.storylines', limits: DEFAULT_LIMITS };
  expect(readConfig({}, {})).toMatchObject(defaults);
});

test('a flag beats its variable, and an empty variable is unset', () => {
  const config = readConfig({ port: '0' }, { PORT: '80', DATABASE_URL: '', STORYLINES_MAX_FORK_BRANCHES: '7' });
  expect(config).toMatchObject({ PORT: 0, limits: { forkBranches: 7 } });
  expect(config.DATABASE_URL).toBeUndefined();
});

test("a needless prefix is named, and Kubernetes's service links are not", () => {
  expect(() => readConfig({}, { STORYLINES_PORT: '80' })).toThrow('the nearest is PORT');
  const links = {
    STORYLINES_PORT: 'tcp://10.0.0.1:7700',
    STORYLINES_SERVICE_HOST: '10.0.0.1',
    STORYLINES_COMMAND_PORT_7700_TCP_PROTO: 'tcp',
  };
  expect(readConfig({}, links).PORT).toBe(7700);
});

test('docs/configuration.md is what `npm run schema` makes of the schemas', () => {
  const unpadded = (text: string) => text.replace(/ +/g, ' ').replace(/-{3,}/g, '---');
  expect(unpadded(readFileSync('docs/configuration.md', 'utf8'))).toBe(unpadded(configurationPage()));
});
