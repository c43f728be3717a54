import { createRequire } from 'node:module';

// The package's own name finds its package.json from the sources and from the build alike.
export const { version: VERSION } = createRequire(import.meta.url)('storylines/package.json') as { version: string };
