import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { publish } from '../support/publish.js';
import { spawnService, startService, type TestService } from '../support/service.js';
import { until } from '../support/until.js';
import { call, enter, expectProblem, refusalOf, start } from './calls.js';

const range = (length: number) => Array.from({ length }, (_, index) => index);
const entry = { is_entry: true };
const end = { node_key: 'end', flags: { is_terminal: true } };
const setData = (session_id: string, data: any) => ({ type: 'SetData', session_id, data }) as const;

describe('the default limits, in a heap of 160 MB', () => {
  let service: TestService;
  beforeAll(async () => {
    service = await spawnService({ env: { NODE_OPTIONS: '--max-old-space-size=160' } });
    await publish(service.client);
  });
  afterAll(() => service.stop());

  const exceeds = async (attempt: Promise<unknown>, limit: string) => {
    const { code, detail, context } = await refusalOf(attempt);
    const cause = code === 'storyline_invalid' ? context.validation.errors[0] : { code, message: detail };
    expect({ code: cause.code, message: cause.message.replaceAll(',', '') }).toEqual({
      code: 'limit_exceeded',
      message: expect.stringContaining(limit),
    });
  };
  const run = async (key: string, nodes: object[], data?: any) => {
    await publish(service.client, key, { nodes });
    return service.client.send({ type: 'StartSession', storyline: key, data });
  };

  test('a storyline', () => exceeds(run('big', [{ ...end, task: 'x'.repeat(900_000) }]), '900000'));

  test('nodes', () =>
    exceeds(
      run(
        'long',
        range(5_001).map((n) => ({ node_key: `n${n}` })),
      ),
      '5000',
    ));

  test('branches in a fork', () => {
    const branches = [{ key: 'each', to_node_key: 'step', for_each: 'data.items' }];
    const fork = { node_key: 'fork', type: 'parallel', flags: entry, parallel: { branches } };
    const nodes = [
      { ...fork, exits: [{ to_node_key: 'end' }] },
      { node_key: 'step', exits: [{ to_node_key: 'fork' }] },
    ];
    return exceeds(run('wide', [...nodes, end], { items: range(1_001) }), '1000');
  });

  test('forks inside forks', () => {
    const forks = range(33).map((n) => ({
      node_key: `f${n}`,
      type: 'parallel',
      flags: { is_entry: n === 0 },
      parallel: { branches: [{ key: 'in', to_node_key: `f${n + 1}`, auto_enter: true }] },
      exits: [{ to_node_key: n === 0 ? 'end' : `f${n - 1}` }],
    }));
    return exceeds(run('deep', [...forks, { node_key: 'f33', exits: [{ to_node_key: 'f32' }] }, end]), '32');
  });

  test('events from one command', () => {
    const rule = (to_node_key: string) => ({ kind: 'rule', when: 'data.loop', to_node_key });
    const a = { node_key: 'a', flags: entry, exits: [rule('b'), { to_node_key: 'end' }] };
    return exceeds(run('loop', [a, { node_key: 'b', exits: [rule('a')] }, end], { loop: true }), '5000');
  });

  test('all that one command appends', () => {
    const set = { text: 'x'.repeat(310_000) };
    const rule = (to_node_key: string) => ({ kind: 'rule', when: 'true', to_node_key, set });
    const nodes = [{ node_key: 'a', flags: entry, exits: [rule('b')] }, { node_key: 'b', exits: [rule('end')] }, end];
    return exceeds(run('heavy', nodes, { own: 'x'.repeat(250_000) }), '900000');
  });

  test("a command, and a session's data by size and depth", async () => {
    const { client } = service;
    await client.send(start('data'));
    await exceeds(client.send(setData('data', { text: 'x'.repeat(256_000) })), '256000');
    for (const n of range(3)) await client.send(setData('data', { [n]: 'x'.repeat(250_000) }));
    await exceeds(client.send(setData('data', { last: 'x'.repeat(250_000) })), '1000000');
    const nested = range(33).reduce<unknown>((inner) => ({ inner }), 1);
    await exceeds(client.send(setData('data', nested)), '32');
  });

  test.each([{}, { 'transfer-encoding': 'chunked' }])('a body of 50 MB, sent with %j', async (headers) => {
    const raw = Buffer.alloc(50_000_000, ' ');
    expectProblem(await call(service.url, 'POST /v1/commands', { raw, headers }), 413, 'limit_exceeded');
  });

  const faulty = (count: number, item: unknown) => Array(count).fill(item);

  test.each<[string, () => unknown]>([
    ['nodes', () => ({ nodes: faulty(590_000, {}) })],
    ['roles', () => ({ nodes: [{ ...end, exits: [{ roles: faulty(590_000, '') }] }] })],
    ['lists in lists', () => ({ nodes: faulty(90, { exits: faulty(90, { redo: faulty(90, 1) }) }) })],
    ['paths', () => ({ nodes: [], protected_data: Object.fromEntries(range(160_000).map((n) => [n, 1])) })],
    ['fields', () => Object.fromEntries(range(160_000).map((n) => [n, 1]))],
  ])('a graph that is all faulty %s', async (_, graph) => {
    const answer = await call(service.url, 'POST /v1/validations', { body: { graph: graph() } });
    expectProblem(answer, 400, 'invalid_request');
    expect(answer.json.errors).toHaveLength(50);
  });

  test('300 large commands at once are each taken or turned away', async () => {
    const data = { text: 'x'.repeat(250_000) };
    const headers = { prefer: 'return=minimal' };
    const send = (n: number) => call(service.url, 'POST /v1/commands', { body: { ...start(`f${n}`), data }, headers });
    const statuses = (await Promise.all(range(300).map(send))).map(({ status }) => status);
    expect(statuses.filter((status) => status !== 200 && status !== 429)).toEqual([]);
    expect(statuses).toContain(200);
  });
});

describe('limits that the operator has set', () => {
  let service: TestService;
  beforeAll(async () => {
    const env = {
      STORYLINES_MAX_SESSION_EVENTS: '4',
      STORYLINES_MAX_STORED_REFUSALS: '1',
      STORYLINES_MAX_QUEUED_COMMANDS: '2',
      STORYLINES_MAX_BYTES_IN_FLIGHT: '150000',
      STORYLINES_MAX_STREAMS: '1',
    };
    service = await startService({ store: 'postgres', env });
    await publish(service.client);
  });
  afterAll(() => service.stop());

  const expectOverloaded = (answer: any) => {
    expectProblem(answer, 429, 'overloaded');
    expect(answer.headers['retry-after']).toBe('1');
  };

  test('a full session can still be cancelled', async () => {
    const { client } = service;
    await client.send(start('full'));
    for (const branch of ['bank', 'invite']) await client.send(enter('full', branch));
    expect((await refusalOf(client.send(enter('full', 'passport')))).code).toBe('limit_exceeded');
    expect((await client.send({ type: 'CancelSession', session_id: 'full' })).session.status).toBe('cancelled');
  });

  test('refusals beyond their cap are answered and not stored', async () => {
    const { client } = service;
    await client.send(start('refusals'));
    for (const name of ['a', 'b']) {
      expect((await refusalOf(client.send(enter('refusals', name)))).code).toBe('branch_not_found');
    }
    expect((await client.getSession('refusals')).seq).toBe(3);
  });

  test('commands beyond the queue get 429 and change nothing', async () => {
    const send = (n: number) => call(service.url, 'POST /v1/commands', { body: start(`q${n}`) });
    const answers = await Promise.all(range(100).map(send));
    const turnedAway = answers.findIndex(({ status }) => status !== 200);
    expectOverloaded(answers[turnedAway]);
    expect((await send(turnedAway)).status).toBe(200);
  });

  test('a large body waits its turn, until the sender before it hangs up; small ones pass', async () => {
    const headers = { 'content-type': 'application/json', 'content-length': 100_000, expect: '100-continue' };
    const slow = request(`${service.url}/v1/commands`, { method: 'POST', headers }).on('error', () => undefined);
    await once(slow, 'continue');
    const large = () =>
      call(service.url, 'POST /v1/commands', { body: { ...start('large'), reason: 'x'.repeat(100_000) } });
    await until(
      async () => (await call(service.url, 'POST /v1/validations', { raw: ' '.repeat(100_000) })).status === 429,
    );
    expectOverloaded(await large());
    await service.client.send(start('small'));
    slow.destroy();
    await until(async () => (await large()).status === 200);
  });

  test('a stream beyond the cap gets 429, until one closes', async () => {
    await service.client.send(start('streamed'));
    const open = () => fetch(`${service.url}/v1/sessions/streamed/stream`);
    const first = await open();
    expectOverloaded(await call(service.url, 'GET /v1/sessions/streamed/stream'));
    await first.body!.cancel();
    await until(async () => (await call(service.url, 'GET /v1/sessions/streamed/export')).status === 200);
  });
});
