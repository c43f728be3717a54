import { writeFile } from 'node:fs/promises';
import { configurationPage } from './configuration-page.js';
import { storylineJsonSchema } from './storyline-schema.js';

await writeFile('schema/storyline.schema.json', storylineJsonSchema());
await writeFile('docs/configuration.md', configurationPage());
