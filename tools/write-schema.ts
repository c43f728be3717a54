import { writeFile } from 'node:fs/promises';
import { storylineJsonSchema } from './storyline-schema.js';

await writeFile('schema/storyline.schema.json', storylineJsonSchema());
