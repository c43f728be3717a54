// Installs the package as a user would, outside the checkout, and tries it.
// npm run check:package -- [--node PATH_OF_NODE]... [--from pack|git]...
// `git` installs the last commit, and `pack` the files as they are.

import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { checkConsole, checkDemo, checkLibrary, checkMcp, whileServing } from './package/checks.js';
import { Project } from './package/project.js';

const PACKS = resolve('.cache');

function lastLineOf(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: 'utf8' }).trim().split('\n').at(-1) ?? '';
}

function sourceOf(kind: string): string {
  if (kind === 'git') return `git+${pathToFileURL('.').href}#${lastLineOf('git', 'rev-parse', 'HEAD')}`;
  if (kind !== 'pack') throw new Error(`--from must be pack or git, not ${kind}.`);
  mkdirSync(PACKS, { recursive: true });
  return resolve(PACKS, lastLineOf('npm', 'pack', '--loglevel', 'warn', '--pack-destination', PACKS));
}

async function step(name: string, work: Promise<void>): Promise<void> {
  await work;
  console.log(`  ok  ${name}`);
}

const { values } = parseArgs({
  options: {
    node: { type: 'string', multiple: true, default: [process.execPath] },
    from: { type: 'string', multiple: true, default: ['pack', 'git'] },
  },
});

for (const kind of values.from) {
  const source = sourceOf(kind);
  for (const node of values.node) {
    const project = await Project.create(resolve(node));
    try {
      console.log(`From ${kind}, on Node ${lastLineOf(node, '--version')}`);
      await step('install', project.install(source));
      await step('demo', checkDemo(project));
      await whileServing(project, async (url) => {
        await step('library and types', checkLibrary(project, url));
        await step('mcp', checkMcp(project));
        await step('serve and console', checkConsole(url));
      });
    } finally {
      await project.remove();
    }
  }
}
