import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { type Mcp, mcpOverHttp, mcpOverStdio, VISA_CALL } from '../support/mcp.js';
import { publish } from '../support/publish.js';
import { startService, type TestService } from '../support/service.js';

const READING = ['get_history', 'get_session'];
const COMMANDS = ['cancel_session', 'enter_branch', 'reopen_branch', 'set_data', 'submit_input', 'take_exit'];
const STORYLINES = ['get_storyline', 'list_storylines'];

const SIGN_OFF = {
  protected_data: { approved: ['officer'] },
  nodes: [
    {
      node_key: 'review',
      flags: { is_entry: true },
      exits: [{ key: 'sign', to_node_key: 'done', roles: ['officer'] }],
    },
    { node_key: 'done', flags: { is_terminal: true } },
  ],
};

let service: TestService;
const open: Mcp[] = [];
let keys = 0;

beforeAll(async () => {
  service = await startService({ env: { STORYLINES_ADMIN_KEY: 'a'.repeat(32) } });
  await publish(service.client, 'visa-docs', VISA_CALL.graph);
  await publish(service.client, 'sign-off', SIGN_OFF);
  await service.client.send({ type: 'StartSession', storyline: 'visa-docs', session_id: 'theirs' });
});
afterEach(() => Promise.all(open.splice(0).map((mcp) => mcp.close())));
afterAll(() => service.stop());

const kept = (mcp: Mcp) => (open.push(mcp), mcp);
const newKey = (roles: string[], agent_name?: string) =>
  service.client.createKey({ name: `key-${++keys}`, roles, agent_name });
const overHttp = async (roles: string[], path = '') =>
  kept(await mcpOverHttp(`${service.url}/mcp${path}`, (await newKey(roles)).secret));
const embedded = async (...flags: string[]) =>
  kept(await mcpOverStdio(['--data', service.store.options.dataDir, ...flags]));
const remote = async (roles: string[], ...flags: string[]) =>
  kept(await mcpOverStdio(['--url', service.url, ...flags], { env: { STORYLINES_KEY: (await newKey(roles)).secret } }));

describe('keys and roles', () => {
  test.each([
    ['author', [...STORYLINES, 'create_storyline', 'publish_storyline', 'validate_storyline']],
    ['driver', [...STORYLINES, ...READING, ...COMMANDS, 'list_sessions', 'start_session']],
    ['auditor', [...STORYLINES, ...READING, 'list_sessions']],
    ['officer', []],
  ])('a key with the role %s is shown only its tools', async (role, names) => {
    expect((await overHttp([role])).names).toEqual(names.sort());
  });

  test.each([
    ['HTTP', () => overHttp(['auditor'])],
    ['stdio', () => embedded('--roles', 'auditor')],
    ['stdio with --url', () => remote(['auditor'])],
  ])('over %s, a tool that is not listed cannot be called either', async (_, connect) => {
    const mcp = await connect();
    expect(mcp.names).not.toContain('cancel_session');
    expect((await mcp.call('cancel_session', { session_id: 'theirs' })).data.code).toBe('forbidden');
    expect((await mcp.call('create_storyline', VISA_CALL)).data.code).toBe('forbidden');
  });

  test('a missing or revoked key gets nothing, even on a connection that is open', async () => {
    await expect(mcpOverHttp(`${service.url}/mcp`)).rejects.toThrow();
    const { name, secret } = await newKey(['driver']);
    const mcp = kept(await mcpOverHttp(`${service.url}/mcp`, secret));
    const { data } = await mcp.call('start_session', { storyline: 'visa-docs', actor: 'the consul' });
    expect(data.events[0]).toMatchObject({ actor: name, actor_verified: true, claimed_actor: 'the consul' });
    await service.client.revokeKey(name);
    await expect(mcp.call('get_session', { session_id: data.session_id })).rejects.toThrow(/unauthenticated|401/);
  });

  test("a key for one agent_name does not see another agent's work", async () => {
    const mcp = kept(await mcpOverHttp(`${service.url}/mcp`, (await newKey(['driver'], 'Loans')).secret));
    expect((await mcp.call('list_storylines')).data.storylines).toEqual([]);
    expect((await mcp.call('get_session', { session_id: 'theirs' })).data.code).toBe('session_not_found');
  });

  test.each([
    ['a key', () => overHttp(['driver']), () => overHttp(['driver', 'officer'])],
    ['--roles', () => embedded(), () => embedded('--roles', 'officer')],
  ])("an officer's role comes from %s, never from a claim", async (_, connectAgent, connectOfficer) => {
    const [agent, officer] = await Promise.all([connectAgent(), connectOfficer()]);
    const { session_id } = (await agent.call('start_session', { storyline: 'sign-off' })).data;
    const sign = { session_id, node: 'review', actor: 'officer' };
    expect((await agent.call('take_exit', sign)).data.code).toBe('not_permitted');
    expect((await agent.call('set_data', { session_id, data: { approved: true } })).data.code).toBe('not_permitted');
    expect((await officer.call('take_exit', sign)).data.session.status).toBe('completed');
  });
});

describe.each([
  ['HTTP', (id?: string) => overHttp(['admin'], id ? `/driving/${id}` : '/driving')],
  ['stdio', (id?: string) => embedded(...(id ? ['--session', id] : ['--driving']))],
])('driving mode over %s', (name, connect) => {
  test('it reaches only sessions whose ids it made up, and does not tell which others exist', async () => {
    const mcp = await connect();
    expect(mcp.names).toEqual([...READING, ...COMMANDS, 'start_session'].sort());
    await expect(mcp.call('list_sessions')).rejects.toThrow('There is no tool "list_sessions"');
    await expect(mcp.call('create_storyline', VISA_CALL)).rejects.toThrow('There is no tool');

    for (const tool of [...READING, 'cancel_session']) {
      const [existing, missing] = [
        await mcp.call(tool, { session_id: 'theirs' }),
        await mcp.call(tool, { session_id: 'nobody' }),
      ];
      expect(existing.data.code).toBe('session_not_found');
      expect(JSON.stringify(existing).replaceAll('theirs', 'nobody')).toBe(JSON.stringify(missing));
    }
    for (const guess of [{ session_id: 'theirs' }, { command_id: 'first' }]) {
      expect((await mcp.call('start_session', { storyline: 'visa-docs', ...guess })).data.code).toBe('invalid_request');
    }

    const start = async () =>
      (await mcp.call('start_session', { storyline: 'visa-docs', subject: 'anna' })).data.session_id;
    const session_id = await start();
    expect(await start()).not.toBe(session_id);
    expect((await (await connect()).call('enter_branch', { session_id, branch: 'bank' })).data.status).toBe('accepted');
  });

  test('pinned, it needs no session_id and reaches no other session', async () => {
    const session_id = `mine@${name}`;
    await service.client.send({ type: 'StartSession', storyline: 'visa-docs', session_id });
    const mcp = await connect(session_id);
    expect(mcp.names).toEqual([...READING, ...COMMANDS].sort());
    expect((await mcp.call('enter_branch', { branch: 'bank' })).data.session_id).toBe(session_id);
    expect((await mcp.call('get_session', { session_id })).data.steps).toMatchObject([{ branch: 'bank' }]);
    expect((await mcp.call('cancel_session', { session_id: 'theirs' })).data.code).toBe('session_not_found');
    expect((await service.client.getSession('theirs')).status).toBe('active');
  });
});

test.each(['/drivng', '?driving=true', '/driving/', '/driving?session=theirs'])(
  'the mistyped address /mcp%s opens nothing',
  async (path) => {
    await expect(overHttp(['admin'], path)).rejects.toThrow(/not_found|invalid_request/);
  },
);
