import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { isRefusal } from '#api';
import { createClient } from '#client';
import { CASES, runCase, VALIDATION_CASES } from '../support/cases.js';
import { publish } from '../support/publish.js';
import { startService, type TestService } from '../support/service.js';
import { freshStore, type FreshStore, STORES } from '../support/stores.js';
import { refusalOf } from './calls.js';

describe.each(STORES)('a command service and a projector on %s', (name) => {
  let store: FreshStore;
  let commands: TestService;
  let projector: TestService;
  beforeAll(async () => {
    store = await freshStore(name);
    commands = await startService({ store, app: 'command' });
    projector = await startService({ store, app: 'projector' });
  });
  afterAll(async () => {
    await Promise.all([commands.stop(), projector.stop()]);
    await store.close();
  });

  test.each(CASES.map((it, index) => [it.name, it, `case-${index}`] as const))('%s', async (_, example, key) => {
    await publish(commands.client, key, example.graph);
    await runCase(example, {
      storyline: key,
      sessionId: key,
      send: (command) =>
        commands.client.send(command).catch((error) => {
          if (!isRefusal(error)) throw error;
          return { code: error.code, duplicate: error.context.duplicate };
        }),
      status: async () => (await projector.client.getSession(key)).status,
    });
  });
});

describe('validation', () => {
  let service: TestService;
  beforeAll(async () => void (service = await startService()));
  afterAll(() => service.stop());

  test.each(VALIDATION_CASES.map((it, index) => [it.name, it, `case-${index}`] as const))(
    '%s',
    async (_, { graph, valid, error, warning }, key) => {
      const client = createClient({ url: service.url });
      const report = await client.validate({ graph });
      expect(report.valid).toBe(valid);
      if (error) expect(report.errors.map(({ code }) => code)).toContain(error);
      if (warning) expect(report.warnings.map(({ code }) => code)).toContain(warning);

      const published = publish(client, key, graph);
      if (valid) expect(await published).toMatchObject({ status: 'published', validation: report });
      else
        expect(await refusalOf(published)).toMatchObject({
          code: 'storyline_invalid',
          context: { validation: report },
        });
    },
  );
});
