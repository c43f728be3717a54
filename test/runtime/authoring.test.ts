import { expect, test } from '@jest/globals';
import { VISA_GRAPH } from '../support/cases.js';
import { publish } from '../support/publish.js';
import { answerOf, testRuntime } from '../support/runtime.js';

const visa = { agent_name: 'Visa', key: 'visa', name: 'Visa', graph: VISA_GRAPH };
const retitled = (title: string) => ({ nodes: VISA_GRAPH.nodes.map((node: any) => ({ ...node, title })) });

test('changed content saves the next version, and the same content does not', async () => {
  const { api } = await testRuntime();
  expect(await api.createStoryline(visa)).toMatchObject({ version: 1, status: 'draft', created: true });
  const respelt = { nodes: VISA_GRAPH.nodes.map((node: any) => ({ task: null, ...node })) };
  expect(await api.createStoryline({ ...visa, graph: respelt })).toMatchObject({ version: 1, created: false });
  expect(await api.createStoryline({ ...visa, name: 'Visas' })).toMatchObject({ version: 2, created: true });
  expect(await api.createStoryline(visa)).toMatchObject({ version: 3, created: true });
  expect(await answerOf(api.createStoryline({ ...visa, agent_name: 'Other' }))).toMatchObject({ code: 'key_taken' });
});

test('a draft with errors is saved, and cannot be published or started', async () => {
  const { api } = await testRuntime();
  const saved = await api.createStoryline({ ...visa, graph: { nodes: VISA_GRAPH.nodes.slice(0, 4) } });
  expect(saved.validation.valid).toBe(false);
  expect(await api.validate({ key: 'visa' })).toEqual(saved.validation);
  expect(await answerOf(api.publish('visa'))).toMatchObject({
    code: 'storyline_invalid',
    validation: saved.validation,
  });
  const start = (storyline: string) => answerOf(api.send({ type: 'StartSession', storyline }));
  expect(await start('visa')).toMatchObject({ code: 'storyline_not_published' });
  expect(await start('vsia')).toMatchObject({ code: 'storyline_not_found', detail: expect.stringContaining('"visa"') });
});

test('new sessions get the version that any process published last, and keep it', async () => {
  const { api, another } = await testRuntime();
  const other = (await another()).api;
  const start = async () => (await api.send({ type: 'StartSession', storyline: 'visa' })).session;
  await publish(api, 'visa', retitled('one'));
  const first = await start();
  await publish(other, 'visa', retitled('two'));
  expect((await start()).version).toBe(2);
  await other.publish('visa', { version: 1 });
  expect((await start()).version).toBe(1);
  await other.publish('visa');
  const { session } = await api.send({ type: 'EnterBranch', session_id: first.session_id, branch: 'bank' });
  expect(session).toMatchObject({ version: 1, steps: [{ title: 'one' }] });
  expect(await api.listStorylines()).toEqual({
    storylines: [{ key: 'visa', name: 'visa', agent_name: 'Visa', latest_version: 2, published_version: 2 }],
  });
  expect((await api.getStoryline('visa', { version: 1 })).graph).toEqual(retitled('one'));
});

test('creates that race through two processes each get a version of their own', async () => {
  const { api, another } = await testRuntime();
  const apis = [api, (await another()).api];
  const titles = ['a', 'b', 'c', 'd', 'e', 'f'];
  const saved = await Promise.all(
    titles.map((title, i) => apis[i % 2]!.createStoryline({ ...visa, graph: retitled(title) })),
  );
  expect(saved.map(({ version }) => version).sort()).toEqual([1, 2, 3, 4, 5, 6]);
  for (const [i, { version }] of saved.entries()) {
    expect((await api.getStoryline('visa', { version })).graph.nodes[0]?.title).toBe(titles[i]);
  }
});
