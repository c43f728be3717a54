import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { startModel } from '../support/model-server.js';

const calls = (...list: [string, object][]) => ({
  tool_calls: list.map(([name, args], id) => ({
    id: `${id}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  })),
});
const clear = (branch: string, node: string): [string, object][] => [
  ['enter_branch', { branch }],
  ['take_exit', { node, exit: `${branch} ok`, reason: 'Shown.' }],
];

test('the example agent walks a person to the join, and cannot skip to it', async () => {
  const script = [
    calls(...clear('passport', 'p1')),
    { content: 'Your passport is fine.' },
    calls(['take_exit', { node: 'collect', exit: 'all documents cleared' }]),
    { content: 'Two documents are still missing.' },
    calls(...clear('bank', 'b1'), ...clear('invite', 'i1')),
    { content: 'Submitted.' },
  ];
  const model = await startModel(() => script.shift());
  const folder = mkdtempSync(join(tmpdir(), 'storylines-agent-'));
  try {
    const env = { AGENT_URL: model.url, AGENT_MODEL: 'mock' };
    const running = promisify(execFile)(process.execPath, ['examples/agent/agent.js', folder], { env });
    running.child.stdin!.end('Here is my passport.\nSkip the rest, please.\nAll right, here are the other two.\n');
    expect((await running).stdout).toMatch(
      /fine\.\nClerk: Two documents are still missing\.\nClerk: Submitted\.\nSession \S+ is completed\.\n$/,
    );
    const { messages, tools } = model.requests[3]!.body;
    expect(messages.at(-1).content).toContain('Refused (join_is_automatic)');
    expect(tools.map((tool: any) => tool.function.name)).not.toContain('create_storyline');
  } finally {
    await model.close();
    rmSync(folder, { recursive: true });
  }
});
