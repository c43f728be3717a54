import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import { type Mcp, mcpOverHttp, VISA_CALL } from '../support/mcp.js';
import { publish } from '../support/publish.js';
import { startService, type TestService } from '../support/service.js';

let service: TestService;
let mcp: Mcp;
beforeAll(async () => {
  service = await startService();
  await publish(service.client, 'visa-docs', VISA_CALL.graph);
  mcp = await mcpOverHttp(`${service.url}/mcp`);
});
afterAll(async () => {
  await mcp.close();
  await service.stop();
});

const start = async (more = {}) =>
  (await mcp.call('start_session', { storyline: 'visa-docs', ...more })).data.session_id;
const toolNamed = (name: string) => mcp.tools.find((tool) => tool.name === name)!;
const fits = (schema: any, value: unknown) => new AjvJsonSchemaValidator().getValidator(schema)(value).valid;

test('every tool says whether it only reads, and whether it destroys', () => {
  const having = (hint: 'readOnlyHint' | 'destructiveHint') =>
    mcp.names.filter((name) => toolNamed(name).annotations![hint]);
  expect(mcp.names).toHaveLength(15);
  expect(having('readOnlyHint')).toEqual([
    'get_history',
    'get_session',
    'get_storyline',
    'list_sessions',
    'list_storylines',
    'validate_storyline',
  ]);
  expect(having('destructiveHint')).toEqual(['cancel_session', 'reopen_branch', 'set_data']);
});

test('what a model is shown is small, and uses only the plainest JSON Schema', () => {
  const shown = JSON.stringify(
    mcp.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  );
  expect(shown.length).toBeLessThan(15_000);
  expect(shown).not.toMatch(/"(\$\w+|anyOf|oneOf|allOf|const|pattern|additionalProperties)":|"type":\[/);
  expect(fits(toolNamed('create_storyline').inputSchema, VISA_CALL)).toBe(true);
});

test('the example in the description and the guide is a valid graph', async () => {
  const [, graph] = /Example graph: (.*)/.exec(toolNamed('create_storyline').description!)!;
  expect((await mcp.call('validate_storyline', { graph })).data).toMatchObject({ valid: true, warnings: [] });
  const { resources } = await mcp.client.listResources();
  const { contents } = await mcp.client.readResource({ uri: resources[0]!.uri });
  expect(contents).toMatchObject([{ mimeType: 'text/markdown', text: expect.stringContaining(graph!) }]);
});

test('JSON in a string and nulls for absent fields both work', async () => {
  const graph = JSON.stringify({
    nodes: VISA_CALL.graph.nodes.map((node: object) => ({ parallel: null, flags: null, ...node })),
  });
  expect((await mcp.call('create_storyline', { ...VISA_CALL, key: 'loose', graph })).data.validation.valid).toBe(true);
  expect((await mcp.call('validate_storyline', { key: 'loose', graph: null, version: '1' })).data.valid).toBe(true);
  const session_id = await start({ session_id: null, subject: null, data: '{"age":30}' });
  const { data } = await mcp.call('enter_branch', { session_id, branch: 'bank', visit: null, reason: null });
  expect(data.session.data).toEqual({ age: 30 });
});

test.each([
  ['take_exit', { session_id: 's', nod: 'p1' }, /nod is not a known field; the nearest known name is "node"/],
  ['get_session', {}, /session_id is missing/],
  [
    'create_storyline',
    { ...VISA_CALL, graph: '{"nodes": [' },
    /graph must be a JSON object, but is a string that is not JSON/,
  ],
  [
    'validate_storyline',
    { graph: { nodes: [{ node_key: 'a', exits: [{ to: 'a' }] }] } },
    /graph.nodes\[0\].exits\[0\].to .*"to_node_key"/,
  ],
  ['validate_storyline', {}, /either a graph, or the key/],
  ['set_data', { session_id: 's', type: 'CancelSession', data: {} }, /type is not a known field/],
])('bad arguments to %s are a tool error that names the field', async (name, args, text) => {
  expect(await mcp.call(name, args)).toMatchObject({
    isError: true,
    data: { code: 'invalid_request' },
    text: expect.stringMatching(text),
  });
});

test('a refusal carries its code, its cure and the view, and fits the output schema', async () => {
  const session_id = await start();
  const { isError, data, text } = await mcp.call('take_exit', {
    session_id,
    node: 'collect',
    exit: 'all documents cleared',
  });
  expect({ isError, ...data }).toMatchObject({
    isError: true,
    status: 'refused',
    code: 'join_is_automatic',
    session: { session_id },
  });
  expect(text).toContain(`Refused (join_is_automatic): ${data.detail}`);
  expect(text).toContain('enter_branch {"branch":"passport"');
  expect(mcp.tools.filter(({ outputSchema }) => !fits(outputSchema, data))).toEqual([]);
});

test('the text gives the tasks, what the join waits for and the options', async () => {
  const session_id = await start({ session_id: 'told', data: { note: 'a\nTasks now:' } });
  await mcp.call('enter_branch', { session_id, branch: 'passport' });
  await mcp.call('take_exit', { session_id, node: 'p1' });
  expect((await mcp.call('enter_branch', { session_id, branch: 'bank' })).text.split('\n')).toEqual([
    'Done: BranchEntered bank.',
    'Session told of visa-docs is active.',
    'Tasks now:',
    '- [bank] Check bank statement: Confirm 3 months of history and a sufficient balance.',
    'Joins:',
    '- collect: 1 of 3 done; waits for "bank", "invite"',
    'Exits you can take:',
    '- bank ok: take_exit {"branch":"bank","node":"b1","exit":"bank ok","visit":6} | Only if: statement covers 3 months and meets the threshold',
    'Branches you can enter:',
    '- Invitation letter: enter_branch {"branch":"invite","visit":2}',
    'Data: {"note":"a\\nTasks now:"}',
  ]);
  expect((await mcp.call('cancel_session', { session_id })).text).toMatch(/is cancelled\.\nData/);
});

test("an option's command can be passed on as it is, but only to its own tool", async () => {
  const { session_id, session } = (await mcp.call('start_session', { storyline: 'visa-docs' })).data;
  const args = { session_id, ...session.options[0].command };
  expect((await mcp.call('cancel_session', { session_id, type: args.type })).isError).toBe(true);
  expect((await mcp.call('enter_branch', args)).data.status).toBe('accepted');
});

test("validate_storyline takes create_storyline's arguments, and checks their graph", async () => {
  expect((await mcp.call('validate_storyline', { ...VISA_CALL, key: 'unsaved' })).data.valid).toBe(true);
});

test('a null stands for absent even in a field that this mode does not have', async () => {
  const driving = await mcpOverHttp(`${service.url}/mcp/driving`);
  const { data } = await driving.call('start_session', { storyline: 'visa-docs', session_id: null, command_id: null });
  await driving.close();
  expect(data.status).toBe('accepted');
});

test('a command_id has one answer across MCP and HTTP', async () => {
  const args = { session_id: await start(), command_id: 'once', branch: 'bank' };
  const first = await service.client.send({ type: 'EnterBranch', ...args });
  expect((await mcp.call('enter_branch', args)).data).toEqual({ ...first, duplicate: true });
});

test('trace context goes from the call to its events', async () => {
  const traceparent = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
  const { structuredContent } = await mcp.client.callTool({
    name: 'start_session',
    arguments: { storyline: 'visa-docs' },
    _meta: { traceparent },
  });
  expect((structuredContent as any).events[0].traceparent).toBe(traceparent);
});

test('submit_input says that the judge is off', async () => {
  const answer = await mcp.call('submit_input', { session_id: await start(), text: 'Hello' });
  expect(answer).toMatchObject({
    isError: true,
    data: { code: 'judge_not_configured' },
    text: expect.stringContaining('JUDGE_MODEL'),
  });
});
