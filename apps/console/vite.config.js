import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import manifest from '../../package.json' with { type: 'json' };

function toSource([name, built]) {
  const source = new URL(built.replace('./dist', '../..').replace(/\.js$/, '.ts'), import.meta.url);
  return { find: new RegExp(`^${name}$`), replacement: fileURLToPath(source) };
}

export default defineConfig({
  resolve: { alias: Object.entries(manifest.imports).map(toSource) },
  build: {
    outDir: '../../dist/apps/console',
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1500,
    license: { fileName: 'assets/licenses.md' },
    // Libraries mark modules with "use client", which means nothing to a page with no server rendering.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
