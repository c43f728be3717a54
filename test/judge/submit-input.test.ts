import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { brief } from '../support/cases.js';
import { freshTopics } from '../support/kafka.js';
import { mcpOverHttp, mcpOverStdio } from '../support/mcp.js';
import { asked, clerk, startModel, VISA_CLERK } from '../support/model-server.js';
import { publish } from '../support/publish.js';
import { spawnService, startService, type TestService } from '../support/service.js';
import { end, fork, sketch, step } from '../support/sketch.js';
import { freshStore } from '../support/stores.js';
import { until } from '../support/until.js';

const PASSPORT = 'My passport expires in 2036.';
const BANK = 'My statement covers three months and shows 9,000 euros.';
const INVITE = 'I am invited by Maria.';
const PASSPORT_CLEARED = [
  'InputReceived',
  'InputJudged',
  'BranchEntered passport',
  'ExitTaken p1',
  'BranchCompleted passport',
];

let model: Awaited<ReturnType<typeof startModel>>;
let service: TestService;
let session_id: string;

async function start({ client }: TestService, id?: string) {
  await publish(client);
  return (await client.send({ type: 'StartSession', storyline: 'visa', session_id: id })).session_id;
}

beforeAll(async () => {
  model = await startModel();
  service = await startService({ env: { ...model.env, JUDGE_RETRIES: '0' } });
});
beforeEach(async () => {
  Object.assign(model, { reply: VISA_CLERK, requests: [] });
  session_id = await start(service);
});
afterAll(async () => {
  await service.stop();
  await model.close();
});

const say = (text: string, more = {}) => service.client.send({ type: 'SubmitInput', session_id, text, ...more });
const verdictOf = ({ events }: any) => events.find(({ type }: any) => type === 'InputJudged').data;
const statuses = ({ session }: any) => session.forks[0].branches.map(({ status }: any) => status);

/** The model answers only once the function that this returns is called. */
function holdModel(reply = VISA_CLERK) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  model.reply = (request) => released.then(() => reply(request));
  return release;
}

test('one message clears two documents, and the next fires the join', async () => {
  const both = await say(`${PASSPORT} ${BANK}`);
  expect(verdictOf(both)).toMatchObject({
    model: 'mock',
    verdict: 'moved',
    choices: [{ branch: 'passport' }, { branch: 'bank' }],
  });
  expect(statuses(both)).toEqual(['completed', 'completed', 'pending']);
  expect((await say(INVITE)).events.map(brief).slice(-2)).toEqual(['JoinFired collect', 'SessionCompleted submit']);
  expect(JSON.stringify(model.requests)).not.toContain('all required documents');
});

test('a promise clears nothing', async () => {
  const answer = await say("I'll send it tomorrow.");
  expect(answer.events.map(brief)).toEqual(['InputReceived', 'InputJudged']);
  expect(verdictOf(answer).verdict).toBe('stayed');
});

test('evidence adds up over messages, but not across a reopening', async () => {
  expect(statuses(await say('It covers three months.'))).toEqual(['pending', 'active', 'pending']);
  expect(statuses(await say('It shows 9,000 euros.'))).toEqual(['pending', 'completed', 'pending']);
  await service.client.send({ type: 'ReopenBranch', session_id, branch: 'bank' });
  expect(statuses(await say('But it shows 9,000 euros!'))).toEqual(['pending', 'active', 'pending']);
});

test('with a branch, the model is asked about no other', async () => {
  expect(statuses(await say(`${PASSPORT} ${BANK}`, { branch: 'bank' }))).toEqual(['pending', 'completed', 'pending']);
  expect(asked(model.requests[0]!).steps).toHaveLength(1);
});

test('what was sent for one branch is no evidence for another', async () => {
  await say('It covers three months.', { branch: 'passport' });
  expect(statuses(await say('It shows 9,000 euros.'))[1]).toBe('active');
  expect(statuses(await say('It covers three months.', { branch: 'bank' }))[1]).toBe('completed');
});

test('a message that is sent again before its verdict does not clear the next step too', async () => {
  const agree = (to_node_key: string) => ({ kind: 'ai', ai_criteria: 'The person agrees.', to_node_key });
  const graph = sketch([
    fork('P', ['terms'], 'done'),
    step('terms', agree('fee')),
    step('fee', agree('P')),
    end('done'),
  ]);
  await publish(service.client, 'consent', graph);
  ({ session_id } = await service.client.send({ type: 'StartSession', storyline: 'consent' }));
  const release = holdModel(clerk({ terms: ['I agree'] }));
  const answers = Promise.all([say('I agree.'), say('I agree.'), say('I agree.')]);
  await until(async () => (await service.client.getEvents(session_id)).events.length === 5);
  release();
  expect((await answers).map((answer) => verdictOf(answer).verdict).sort()).toEqual(['moved', 'stayed', 'stayed']);

  await say('What is the fee?');
  expect(asked(model.requests.at(-1)!).messages).toEqual(['What is the fee?']);
  expect((await say('I agree.')).session.status).toBe('completed');
});

test('a failed verdict is logged and counted', async () => {
  const failed = async () => {
    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    return Number(/^storylines_verdicts_total\{verdict="failed"\} (\d+)/m.exec(metrics)?.[1] ?? 0);
  };
  const before = await failed();
  model.reply = (_, response) => void response.writeHead(401).end();
  await say(PASSPORT);
  expect(await failed()).toBe(before + 1);
  expect(service.output()).toContain('Check JUDGE_API_KEY');
});

test('nonsense is recorded as a failure, moves nothing, and leaves the message as evidence', async () => {
  model.reply = () => ({ content: 'All approved!' });
  const answer = await say('It covers three months.');
  expect(answer.events.map(brief)).toEqual(['InputReceived', 'InputJudged']);
  expect(verdictOf(answer)).toMatchObject({ model: 'mock', verdict: 'failed', choices: [] });
  model.reply = VISA_CLERK;
  expect(statuses(await say('It shows 9,000 euros.'))[1]).toBe('completed');
});

test('a verdict on a branch that moved on meanwhile is recorded, and not acted on', async () => {
  const release = holdModel();
  const answer = say(`${PASSPORT} ${BANK}`);
  await until(() => model.requests.length === 1);
  await service.client.send({ type: 'EnterBranch', session_id, branch: 'passport' });
  await service.client.send({ type: 'TakeExit', session_id, node: 'p1' });
  await service.client.send({ type: 'ReopenBranch', session_id, branch: 'passport' });
  release();
  expect(verdictOf(await answer).choices.map(({ refused }: any) => refused)).toEqual(['stale_visit', undefined]);
  expect(statuses(await answer)).toEqual(['pending', 'completed', 'pending']);
});

test('a session that is cancelled meanwhile stays cancelled', async () => {
  const release = holdModel();
  const answer = say(PASSPORT);
  await until(() => model.requests.length === 1);
  await service.client.send({ type: 'CancelSession', session_id });
  release();
  expect((await answer).session.status).toBe('cancelled');
  expect((await service.client.getEvents(session_id)).events.at(-1)!.type).toBe('SessionCancelled');
});

test('a retry, replay, verification and a rebuild never call the model, and no message is logged', async () => {
  const first = await say(PASSPORT, { command_id: 'm1' });
  expect(await say(PASSPORT, { command_id: 'm1' })).toEqual({ ...first, duplicate: true });
  await service.client.rebuild();
  expect(await service.client.replay(session_id)).toEqual(first.session);
  expect(await service.client.verify(session_id)).toMatchObject({ ok: true, problems: [] });
  expect(model.requests).toHaveLength(1);
  expect(service.output()).not.toContain('2036');
});

test.each([
  ['HTTP', () => mcpOverHttp(`${service.url}/mcp`)],
  ['stdio', () => mcpOverStdio(['--data', service.store.options.dataDir], { env: model.env })],
])('submit_input over MCP on %s waits for the verdict', async (_, connect) => {
  const mcp = await connect();
  const { data, text } = await mcp.call('submit_input', { session_id, text: PASSPORT }).finally(mcp.close);
  expect(data.events.map(brief)).toEqual(PASSPORT_CLEARED);
  expect(text).toContain('Verdict: moved.');
});

test('over MCP, the text tells of a choice that was not acted on, and of a message that got no verdict', async () => {
  const mcp = await mcpOverHttp(`${service.url}/mcp`);
  async function textAfter(text: string, ...commands: any[]) {
    const release = holdModel();
    model.requests = [];
    const answer = mcp.call('submit_input', { session_id, text });
    await until(() => model.requests.length === 1);
    for (const command of commands) await service.client.send({ session_id, ...command });
    release();
    return (await answer).text;
  }
  const byHand = [
    { type: 'EnterBranch', branch: 'passport' },
    { type: 'TakeExit', node: 'p1' },
  ];
  expect(await textAfter(PASSPORT, ...byHand)).toContain('Not acted on:\n- passport: stale_visit');
  expect(await textAfter(BANK, { type: 'CancelSession' })).toContain('ended before this message was judged');
  await mcp.close();
});

test('a message whose process is killed before the verdict is judged once after the restart', async () => {
  const store = await freshStore('sqlite');
  holdModel();
  const first = await spawnService({ store, env: model.env });
  let second: TestService | undefined;
  try {
    await start(first, 's1');
    const lost = first.client
      .send({ type: 'SubmitInput', session_id: 's1', text: PASSPORT })
      .catch((error) => error.name);
    await until(() => model.requests.length === 1);
    await first.kill('SIGKILL');
    expect(await lost).toBe('Unavailable');

    model.reply = VISA_CLERK;
    const { client } = (second = await startService({ store, env: model.env }));
    await until(async () => (await client.getSession('s1')).forks[0]!.completed === 1);
    expect((await client.getEvents('s1', { after: 2 })).events.map(brief)).toEqual(PASSPORT_CLEARED);
  } finally {
    await first.stop();
    await second?.stop();
    await store.close();
  }
});

test('over Kafka, a slow model holds up no partition', async () => {
  const topics = await freshTopics();
  const onKafka = await startService({ env: { ...topics.env, ...model.env } });
  try {
    const release = holdModel();
    await start(onKafka, 'slow');
    const received = await topics.ask({ type: 'SubmitInput', session_id: 'slow', text: PASSPORT });
    expect(received.events.map(brief)).toEqual(['InputReceived']);
    await until(() => model.requests.length === 1);
    // The same key, and so the same partition.
    expect((await topics.ask({ type: 'EnterBranch', session_id: 'slow', branch: 'bank' })).status).toBe('accepted');

    release();
    await until(() => topics.events.some(({ type }) => type === 'BranchCompleted'));
    expect(topics.events.map(brief).slice(2)).toEqual(PASSPORT_CLEARED.toSpliced(1, 0, 'BranchEntered bank'));
  } finally {
    await onKafka.stop();
    await topics.close();
  }
});
