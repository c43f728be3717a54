import { afterAll, beforeAll, describe, test } from '@jest/globals';
import { CASES, runCase } from '../support/cases.js';
import { STORES } from '../support/stores.js';
import { type Stack, startStack } from './stack.js';

describe.each(STORES)('over Kafka, on %s', (store) => {
  let stack: Stack;
  beforeAll(async () => void (stack = await startStack({ store })));
  afterAll(() => stack.close());

  test.concurrent.each(CASES.map((each, index) => [each.name, each, `case-${index}`] as const))(
    '%s',
    async (_, each, key) => {
      await stack.publish({ key, graph: each.graph });
      await runCase(each, {
        storyline: key,
        sessionId: key,
        send: stack.topics.ask,
        status: async () => (await stack.api.getSession(key)).status,
      });
    },
  );
});
