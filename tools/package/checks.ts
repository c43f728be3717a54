import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { libraryExamples } from '../library-examples.js';
import type { Project } from './project.js';

/** With no `types` and no `skipLibCheck`, a declaration that needs one of our devDependencies is an error. */
const STRICT = { strict: true, noUncheckedIndexedAccess: true, target: 'es2022', module: 'nodenext', types: [] };

/** These compile only if the types are real, and not `any`. */
const MISTAKES = `
  import { openStorylines, type Storylines } from 'storylines';
  import { createClient } from 'storylines/client';
  import { compile } from 'storylines/engine';
  export const both: Storylines[] = [await openStorylines({ dataDir: 'data' }), createClient({ url: '' })];
  // @ts-expect-error
  await both[0]?.send({ type: 'Jump', session_id: 's' });
  // @ts-expect-error
  await createClient({ url: '' }).getSession(1);
  // @ts-expect-error
  compile({ nodes: [{ key: 'a' }] });`;

export async function checkDemo(project: Project): Promise<void> {
  assert.match(await project.run(project.cli, 'demo'), /JoinFired/);
}

/** Does `work` while the installed `storylines serve` runs, and checks that it then stops cleanly. */
export async function whileServing(project: Project, work: (url: string) => Promise<void>): Promise<void> {
  const { cli, folder: cwd, env } = project;
  const args = ['serve', '--examples', '--port', '0', '--data', 'served'];
  const server = spawn(cli, args, { cwd, env: { ...env, LOG_LEVEL: 'warn' }, stdio: ['ignore', 'pipe', 'inherit'] });
  const exit = once(server, 'exit');
  try {
    let url: string | undefined;
    for await (const line of createInterface(server.stdout)) if ((url = /listening on (\S+)/.exec(line)?.[1])) break;
    assert(url, '`storylines serve` ended before it listened');
    await work(url);
  } finally {
    server.kill();
  }
  assert.deepEqual(await exit, [0, null]);
}

export async function checkConsole(url: string): Promise<void> {
  const page = await (await fetch(url, { headers: { accept: 'text/html' } })).text();
  const assets = [...page.matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g)].map(([, path = '']) => new URL(path, url));
  assert(assets.length > 0, `The console's page loads no script:\n${page}`);
  for (const asset of assets) {
    const response = await fetch(asset);
    assert.match(response.headers.get('content-type') ?? '', /javascript|css/, `${asset.href} is missing`);
    await response.arrayBuffer();
  }
}

/** On the data folder of the running service. */
export async function checkMcp({ cli: command, folder: cwd, env }: Project): Promise<void> {
  const client = new Client({ name: 'check-package', version: '1' });
  await client.connect(new StdioClientTransport({ command, args: ['mcp', '--data', 'served'], cwd, env }));
  try {
    const answer = await client.callTool({ name: 'start_session', arguments: { storyline: 'visa-docs' } });
    assert.match(JSON.stringify(answer.structuredContent), /ForkOpened/);
  } finally {
    await client.close();
  }
}

/** The manual's examples, compiled as strict TypeScript and run. */
export async function checkLibrary(project: Project, url: string): Promise<void> {
  const examples = libraryExamples(url);
  for (const [index, { code }] of examples.entries()) await project.write(`example${index}.ts`, code);
  await project.write('mistakes.ts', MISTAKES);
  await project.write('tsconfig.json', JSON.stringify({ compilerOptions: STRICT }));
  await project.run('node', resolve('node_modules/typescript/bin/tsc'));
  for (const [index, { output }] of examples.entries()) {
    assert.equal(await project.run('node', `example${index}.js`), output);
  }
}
