import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { CASES, runCase, VALIDATION_CASES } from '../support/cases.js';
import { type Mcp, mcpOverHttp, mcpOverStdio, VISA_CALL } from '../support/mcp.js';
import { startService, type TestService } from '../support/service.js';

const CONNECTIONS: Record<string, (service: TestService) => Promise<Mcp>> = {
  HTTP: ({ url }) => mcpOverHttp(`${url}/mcp`),
  'HTTP, on the newest protocol': ({ url }) =>
    mcpOverHttp(`${url}/mcp`, undefined, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
  stdio: ({ store }) => mcpOverStdio(['--data', store.options.dataDir]),
  'stdio with --url': ({ url }) => mcpOverStdio(['--url', url]),
};

const toolOf = (type: string) => type.replace(/\B[A-Z]/g, '_$&').toLowerCase();

describe.each(Object.keys(CONNECTIONS))('over %s', (name) => {
  let service: TestService;
  let mcp: Mcp;
  beforeAll(async () => {
    service = await startService();
    mcp = await CONNECTIONS[name]!(service);
  });
  afterAll(async () => {
    await mcp.close();
    await service.stop();
  });

  test('the visa call is created, validated, published and run to its join', async () => {
    expect((await mcp.call('create_storyline', VISA_CALL)).data).toMatchObject({ version: 1, status: 'draft' });
    expect((await mcp.call('validate_storyline', { key: 'visa-docs' })).data).toEqual({
      valid: true,
      errors: [],
      warnings: [],
      joins: [{ node: 'collect', to: 'submit' }],
    });
    expect((await mcp.call('publish_storyline', { key: 'visa-docs' })).data.status).toBe('published');
    expect((await mcp.call('get_storyline', { key: 'visa-docs' })).data.graph).toEqual(VISA_CALL.graph);
    expect((await mcp.call('list_storylines')).data.storylines).toMatchObject([{ published_version: 1 }]);

    let answer = await mcp.call('start_session', { storyline: 'visa-docs' });
    const { session_id } = answer.data;
    // As a model would that is shown only the text.
    for (let moves = 0; moves < 6; moves++) {
      const [, tool, args] = /(enter_branch|take_exit) (\{.*?\})/.exec(answer.text)!;
      answer = await mcp.call(tool!, { session_id, ...JSON.parse(args!) });
    }
    expect(answer.text).toContain('JoinFired collect');
    expect(answer.text).toContain('Last task:\n- Submit application: Package the cleared documents and submit.');
    expect((await mcp.call('get_session', { session_id })).data).toEqual(await service.client.getSession(session_id));
    expect((await mcp.call('get_history', { session_id })).data).toEqual(await service.client.getEvents(session_id));
  });

  test.each<[string, (fork: any) => void]>([
    ['parallel_no_branches', (fork) => (fork.parallel.branches = [])],
    ['branch_target_missing', (fork) => (fork.parallel.branches[0].to_node_key = 'p2')],
    ['join_exit_missing', (fork) => (fork.exits = [])],
  ])('%s comes back with its fix, and stops publishing', async (code, damage) => {
    const graph = JSON.parse(JSON.stringify(VISA_CALL.graph));
    damage(graph.nodes[0]);
    const { isError, data, text } = await mcp.call('validate_storyline', { graph });
    const finding = data.errors.find((error: any) => error.code === code);
    expect({ isError, valid: data.valid, hint: finding.hint }).toEqual({
      isError: false,
      valid: false,
      hint: expect.stringMatching(/\w+ \w+/),
    });
    expect(text).toContain(`Fix: ${finding.hint}`);

    await mcp.call('create_storyline', { ...VISA_CALL, key: code, graph });
    const refusal = await mcp.call('publish_storyline', { key: code });
    expect(refusal).toMatchObject({
      isError: true,
      data: { code: 'storyline_invalid' },
      text: expect.stringContaining(finding.hint),
    });
  });

  test('the validation cases hold', async () => {
    for (const { name, graph, valid, error, warning } of VALIDATION_CASES) {
      const { data } = await mcp.call('validate_storyline', { graph });
      expect({ name, valid: data.valid }).toEqual({ name, valid });
      if (error) expect(data.errors.map(({ code }: any) => code)).toContain(error);
      if (warning) expect(data.warnings.map(({ code }: any) => code)).toContain(warning);
    }
  });

  test.each(CASES.map((one, index) => [one.name, one, `case-${index}`] as const))('%s', async (_, one, key) => {
    await mcp.call('create_storyline', { ...VISA_CALL, key, graph: one.graph });
    await mcp.call('publish_storyline', { key });
    await runCase(one, {
      storyline: key,
      sessionId: key,
      async send({ type, ...args }) {
        const { isError, data } = await mcp.call(toolOf(type), args);
        expect(isError).toBe(data.status === 'refused');
        return data;
      },
      status: async () => (await mcp.call('get_session', { session_id: key })).data.status,
    });
  });
});
