import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { storylineJsonSchema } from '../../tools/storyline-schema.js';

test('the JSON Schema for editors is current (else: npm run schema)', () => {
  const shipped = readFileSync(new URL('../../schema/storyline.schema.json', import.meta.url), 'utf8');
  expect(JSON.parse(shipped)).toEqual(JSON.parse(storylineJsonSchema()));
});
