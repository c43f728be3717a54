import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { searchStatement } from '../../libs/read-model/src/search.js';
import { freshPlace, openModel } from './world.js';

test('SQLite answers the widest search by seeking, with no scan of a table', async () => {
  const place = await freshPlace('sqlite');
  await openModel(place);
  const db = new Sqlite(join(place.options.dataDir, 'read-model.db'));
  const [sql, values] = searchStatement({ terms: ['a', 'b'], idleSince: 1, beforeSerial: 1, limit: 1 });
  const plan = db.prepare<unknown[], { detail: string }>(`EXPLAIN QUERY PLAN ${sql}`).all(values);
  db.close();
  const steps = plan.map(({ detail }) => detail);
  expect(steps.filter((step) => step.startsWith('SCAN'))).toEqual(['SCAN found']);
  expect(steps).toContainEqual(expect.stringMatching(/sessions_idle \(<expr>=\? AND idle_at<\?\)/));
});
