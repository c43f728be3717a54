import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
// The package's own name finds its package.json from the sources and from the build alike.
const MANIFEST = require.resolve('storylines/package.json');

export const { version: VERSION } = require(MANIFEST) as { version: string };

/** Where a file of this package is, wherever the package is installed. */
export function packagePath(...parts: string[]): string {
  return join(dirname(MANIFEST), ...parts);
}
