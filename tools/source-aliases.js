// Resolves `#engine` and the like to their sources, in the form that dependency-cruiser takes: webpack's.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const { imports } = JSON.parse(readFileSync('package.json', 'utf8'));
const sourceOf = (built) => resolve(built.replace('./dist', '.').replace(/\.js$/, '.ts'));

export default {
  resolve: { alias: Object.fromEntries(Object.entries(imports).map(([name, built]) => [`${name}$`, sourceOf(built)])) },
};
