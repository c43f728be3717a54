import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { mcpOverStdio, VISA_CALL } from '../support/mcp.js';
import { runCli, startService } from '../support/service.js';
import { until } from '../support/until.js';

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'storylines-mcp-'))));
afterEach(() => rmSync(folder, { recursive: true }));

test('started in "/" with no flags, it keeps its data at home, fires timers and lists sessions', async () => {
  const mcp = await mcpOverStdio([], { cwd: '/', env: { HOME: folder } });
  try {
    const nodes = [
      { node_key: 'wait', flags: { is_entry: true }, exits: [{ kind: 'timeout', after: 'PT1S', to_node_key: 'end' }] },
      { node_key: 'end', flags: { is_terminal: true } },
    ];
    await mcp.call('create_storyline', { ...VISA_CALL, graph: { nodes } });
    await mcp.call('publish_storyline', { key: 'visa-docs' });
    expect((await mcp.call('start_session', { storyline: 'visa-docs' })).text).toContain('Deadlines:');
    await until(async () => (await mcp.call('list_sessions', { status: 'completed' })).data.sessions.length === 1);
    expect(existsSync(join(folder, '.storylines', 'events.db'))).toBe(true);
  } finally {
    await mcp.close();
  }
});

test('when stdin closes it answers what it was asked, writes only the protocol to stdout, and exits with 0', async () => {
  const clientInfo = { name: 'pipe', version: '1' };
  const input = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'create_storyline', arguments: VISA_CALL } },
  ].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const { code, stdout } = await runCli(['mcp'], { cwd: folder, input: input.join(''), env: { LOG_LEVEL: 'debug' } });
  const answers = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect({ code, answers }).toMatchObject({
    code: 0,
    answers: [{ id: 1 }, { id: 2, result: { structuredContent: { version: 1 } } }],
  });
  expect(existsSync(join(folder, '.storylines', 'events.db'))).toBe(true);
});

test.each([
  [['--session', ''], /session must not be empty/],
  [['--url', 'http://127.0.0.1:1', '--roles', 'officer'], /cannot be used with/],
  [['--url', 'http://127.0.0.1:1/mcp'], /without \/mcp/],
])('%j is refused at the start', async (flags, message) => {
  expect(await runCli(['mcp', ...flags], { cwd: folder })).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('with --url, a service that has gone is a passing fault and no refusal', async () => {
  const service = await startService();
  const mcp = await mcpOverStdio(['--url', service.url]).finally(service.stop);
  const lost = await mcp.call('submit_input', { session_id: 's1', text: 'Hello.' });
  expect(lost.text).toContain(`with command_id "${lost.data.command_id}"`);
  expect(await mcp.call('list_storylines').finally(mcp.close)).toMatchObject({
    isError: true,
    data: { status: 'failed', code: 'unavailable' },
    text: expect.stringContaining('Try again shortly.'),
  });
});
