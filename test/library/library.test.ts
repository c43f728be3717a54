import { execFile } from 'node:child_process';
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readStorylineText } from '#storyline-file';
import { compile, decide, newSession, validate } from '../../libs/engine/src/public.js';
import { openStorylines } from '../../libs/runtime/src/public.js';
import { libraryExamples } from '../../tools/library-examples.js';
import { spawnService, type TestService } from '../support/service.js';
import { end, step } from '../support/sketch.js';

const ENTRY_POINTS = ['storylines', 'storylines/client', 'storylines/engine'];

let service: TestService;
let project: string;

beforeAll(async () => {
  service = await spawnService();
  await service.client.createStoryline(readStorylineText(await readFile('examples/visa.yaml', 'utf8')).storyline!);
  await service.client.publish('visa-docs');
  project = join(service.store.options.dataDir, 'project');
  await mkdir(join(project, 'node_modules'), { recursive: true });
  await symlink(process.cwd(), join(project, 'node_modules/storylines'));
});
afterAll(() => service.stop());

test.each(ENTRY_POINTS)('the example of %s in docs/library.md prints what the page says', async (name) => {
  const { code, output } = libraryExamples(service.url).find(({ entryPoint }) => entryPoint === name)!;
  await writeFile(join(project, 'example.mjs'), code);
  const { stdout } = await promisify(execFile)(process.execPath, ['example.mjs'], { cwd: project });
  expect(stdout).toBe(output);
});

test('openStorylines names a missing or misspelt option', async () => {
  await expect(openStorylines({} as any)).rejects.toThrow('dataDir');
  await expect(openStorylines({ dataDir: project, databaseURL: 'postgres://' } as any)).rejects.toThrow('databaseUrl');
});

test('the bare engine checks what it is given', () => {
  const entry = { ...step('a', 'b'), flags: { is_entry: true } };
  expect(() => validate({ nodes: [{ ...entry, exits: [{ to_node: 'b' }] }] })).toThrow('to_node_key');
  expect(() => compile({ nodes: [entry] })).toThrow(expect.objectContaining({ code: 'storyline_invalid' }));

  const graph = compile({ nodes: [entry, end('b')] });
  const start = { type: 'StartSession', storyline: 'x' } as const;
  expect(() => decide(graph, newSession('s'), { ...start, data: [] } as any, { at: 0 })).toThrow('JSON object');
  expect(() => decide(graph, newSession('s'), start, {} as any)).toThrow('at must be');
});

test("the entry points' declarations need no @types package, which a user would not have", async () => {
  const tsc = ['node_modules/typescript/bin/tsc', '--ignoreConfig', '--module', 'nodenext', '--listFilesOnly'];
  await writeFile(join(project, 'all.mts'), ENTRY_POINTS.map((name) => `import '${name}';`).join('\n'));
  const { stdout } = await promisify(execFile)(process.execPath, [...tsc, join(project, 'all.mts')]);
  expect(stdout).toContain('dist/libs/api/src/storylines.d.ts');
  expect(stdout).not.toContain('/@types/');
});
