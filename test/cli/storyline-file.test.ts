import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, jest, test } from '@jest/globals';
import { run as diagram } from '../../apps/cli/src/commands/diagram.js';
import { run as validate } from '../../apps/cli/src/commands/validate.js';

const folder = mkdtempSync(join(tmpdir(), 'storylines-визы '));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function capture(run: () => Promise<number>) {
  const spies = [process.stdout, process.stderr].map((stream) => jest.spyOn(stream, 'write').mockReturnValue(true));
  try {
    const code = await run();
    const [out, err] = spies.map(({ mock }) => mock.calls.map(([text]) => text).join(''));
    // eslint-disable-next-line no-control-regex
    return { code, out: out.replace(/\u001b\[\d+m/g, ''), err, raw: out };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

const STUCK = `nodes:
  - { node_key: start, flags: { is_entry: true }, exits: [{ to_node_key: stuck }] }
  - { node_key: stuck }
`;

test('validate names the joins of a valid file', async () => {
  expect(await capture(() => validate('examples/visa.yaml', {}))).toMatchObject({
    code: 0,
    out: 'examples/visa.yaml is valid.\n  join: collect → submit\n',
  });
});

test('validate prints file, line and column, and exits with 1', async () => {
  const file = save('stuck.yaml', STUCK);
  const { code, out } = await capture(() => validate(file, {}));
  expect(code).toBe(1);
  expect(out).toContain(`${file}:3:5: error dead_end: `);
  expect(out).toContain('trace: start → stuck');
  expect(out).toContain(`${file} has 1 error.`);
});

test.each([
  ['a fault', () => save('stuck.yaml', STUCK), 'dead_end', 'stuck'],
  ['a missing file', () => join(folder, 'none.yaml'), 'file_unreadable', 'no such file'],
  ['a folder', () => folder, 'file_unreadable', 'directory'],
  ['UTF-16', () => save('wide.yaml', Buffer.from(`\uFEFF${STUCK}`, 'utf16le')), 'file_unreadable', 'not UTF-8'],
  ['Latin-1', () => save('latin.yaml', Buffer.from('name: café', 'latin1')), 'file_unreadable', 'not UTF-8'],
])('validate --json gives a report for %s', async (_, file, errorCode, words) => {
  const { code, out } = await capture(() => validate(file(), { json: true }));
  expect(code).toBe(1);
  expect(JSON.parse(out)).toMatchObject({
    valid: false,
    errors: [{ code: errorCode, message: expect.stringContaining(words), line: expect.any(Number) }],
  });
});

test("a file's text cannot steer the terminal", async () => {
  const file = save('escape.json', '{"nodes": [{"node_key": "a", "exits": [{"label": "\\u009b2J", "after": "x"}]}]}');
  const { raw } = await capture(() => validate(file, {}));
  expect(raw).toContain('2J');
  expect(raw).not.toContain('\u009b');
});

test('diagram draws a graph with errors, and lists them apart', async () => {
  const { code, out, err } = await capture(() => diagram(save('stuck.yaml', STUCK), {}));
  expect(code).toBe(0);
  expect(out).toMatch(/^flowchart TD\n/);
  expect(err).toContain('dead_end');
});

test('diagram fails when there is no graph to draw', async () => {
  expect(await capture(() => diagram(save('bad.json', '{'), {}))).toMatchObject({ code: 1, out: '' });
});
