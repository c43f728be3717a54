// `npm run asyncapi`: writes schema/asyncapi.json anew.
import { readFileSync, writeFileSync } from 'node:fs';
import { asyncApiDocument } from './document.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8')) as { version: string };
writeFileSync('schema/asyncapi.json', `${JSON.stringify(asyncApiDocument(version), null, 2)}\n`);
