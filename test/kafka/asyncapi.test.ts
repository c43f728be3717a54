import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { asyncApiDocument } from '../../tools/asyncapi/document.js';

const json = (path) => JSON.parse(readFileSync(path, 'utf8'));

test('schema/asyncapi.json is what `npm run asyncapi` writes', () => {
  const current = JSON.parse(JSON.stringify(asyncApiDocument(json('package.json').version)));
  expect(json('schema/asyncapi.json')).toEqual(current);
});
