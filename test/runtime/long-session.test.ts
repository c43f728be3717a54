import { expect, jest, test } from '@jest/globals';
import { DEFAULT_LIMITS } from '#engine';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { testRuntime, walkVisa } from '../support/runtime.js';

test('a long session is read in pages that fit in memory, however large its records are', async () => {
  const { api, another } = await testRuntime();
  await publish(api);
  await walkVisa(api, 's', 0);
  await Promise.all(Array.from({ length: 100 }, (_, n) => api.send({ type: 'SetData', session_id: 's', data: { n } })));

  const cold = await another();
  const read = jest.spyOn(cold.runtime.store, 'read');
  expect(await cold.api.getSession('s')).toMatchObject({ seq: 102, data: { n: 99 } });
  expect(await cold.api.verify('s')).toMatchObject({ ok: true, seq: 102 });
  expect((await collect(cold.api.export('s'))).at(-1)).toBe('{"records":101}\n');
  await cold.api.send({ type: 'CancelSession', session_id: 's' });
  const mostRecords = Math.max(...read.mock.calls.map(([, , limit]) => limit));
  expect(mostRecords * DEFAULT_LIMITS.appendBytes).toBeLessThan(32_000_000);
});
