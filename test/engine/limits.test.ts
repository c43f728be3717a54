import { expect, test } from '@jest/globals';
import { DEFAULT_LIMITS, type Limits } from '#engine';
import { end, fork, sketch, step } from '../support/sketch.js';
import { enter, setData, start, Story, take } from '../support/story.js';

const names = (count: number) => Array.from({ length: count }, (_, index) => `p${index}`);
const nested = (depth: number) => (depth === 0 ? 1 : { a: nested(depth - 1) });

function forEachPerson({ limits = {} as Partial<Limits>, branch = {}, exit = {} } = {}) {
  const each = { key: 'p', to_node_key: 'check', for_each: 'data.people', ...branch };
  const graph = sketch([fork('P', [each], 'done'), step('check', { to_node_key: 'P', ...exit }), end('done')]);
  return new Story(graph, { limits: { ...DEFAULT_LIMITS, ...limits } });
}

function expectLimit(story: Story, command: object, cause: string) {
  const { data } = story.session;
  expect(story.send(command)).toMatchObject({ code: 'limit_exceeded', detail: expect.stringContaining(cause) });
  expect(story.session.data).toBe(data);
}

test('a fork holds 1,000 branches, whether they come at its opening or later', () => {
  const story = forEachPerson();
  expectLimit(story, start({ people: names(1001) }), '1000 branches');
  story.given(start({ people: names(1000) }));
  expectLimit(story, setData({ people: names(1001) }), '1000 branches');
  expect(story.view().forks[0].needed).toBe(1000);
});

test('data is at most 32 levels deep', () => {
  const story = forEachPerson();
  expectLimit(story, start({ people: ['a'], ...nested(33) }), '32 levels');
  story.given(start({ people: ['a'], ...nested(32) }));
  expectLimit(story, setData(nested(33)), '32 levels');
});

test("data is measured whole, in UTF-8, also after an exit's set, and can always shrink", () => {
  const story = forEachPerson({ limits: { dataBytes: 100 }, exit: { set: { note: 'x'.repeat(50) } } });
  story.given(start({ people: ['a'], text: 'é'.repeat(25) }), enter('p[a]'));
  expectLimit(story, setData({ more: 'é'.repeat(15) }), 'the limit is 100');
  expectLimit(story, take('check'), 'the limit is 100');
  expect(story.given(take('check', { data: { text: null } })).view().status).toBe('completed');
});

test('a command causes at most so many events', () => {
  const story = forEachPerson({ limits: { commandEvents: 5 }, branch: { auto_enter: true } });
  expectLimit(story, start({ people: names(4) }), '5 events');
  expect(story.when(start({ people: names(3) }))).toHaveLength(5);
});

test('a full session can still be cancelled, and refusals do not fill it', () => {
  const story = forEachPerson({ limits: { sessionEvents: 3, commandEvents: 2 } }).given(start({ people: names(3) }));
  expect(story.when(enter('nobody'))).toBe('branch_not_found');
  story.given(enter('p[p0]'));
  expectLimit(story, enter('p[p1]'), 'can still be cancelled');
  expect(story.when({ type: 'CancelSession' })).toEqual([
    ...names(3).map((name) => `BranchCancelled p[${name}]`),
    'SessionCancelled',
  ]);
});

test('refusals past their cap are answered and not stored', () => {
  const story = forEachPerson({ limits: { storedRefusals: 2 } }).given(start({ people: ['a'] }));
  const answers = [1, 2, 3].map(() => story.send(enter('nobody')));
  expect(answers.map(({ code, events }) => `${code} ${events.length}`)).toEqual(
    [1, 1, 0].map((stored) => `branch_not_found ${stored}`),
  );
  expect(story.when(enter('p[a]'))).toEqual(['BranchEntered p[a]']);
});

test('only so many messages wait for the judge', () => {
  const story = forEachPerson({ limits: { pendingInputs: 1 } }).given(start({ people: ['a'] }));
  const first = story.say();
  expectLimit(story, { type: 'SubmitInput', text: 'And this.' }, 'wait for the judge');
  story.judge(first, []);
  story.say();
});

const COSTLY = 'data.people.all(a, data.people.all(b, true))';

test("a command's expressions share one budget of steps", () => {
  const story = forEachPerson({ branch: { when: `key != '' && ${COSTLY}` } });
  expectLimit(story, start({ people: names(300) }), 'steps of evaluation');
  story.given(start({ people: names(30) }));
});

test("a view's expressions share one too", () => {
  const story = forEachPerson({ branch: { auto_enter: true }, exit: { when: COSTLY } });
  const { options } = story.given(start({ people: names(300) })).view();
  expect([options[0].holds, options[299].holds]).toEqual([true, false]);
  story.given(options[299].command);
});

test('items that were worked out before cost the same as new ones', () => {
  const story = forEachPerson({ branch: { auto_enter: true }, exit: { when: "key != ''" } });
  story.given(start({ people: names(1000) }));
  const limits = { ...DEFAULT_LIMITS, commandSteps: 100 };
  expect(story.send(take('check', { branch: 'p[p0]' }), { limits }).code).toBe('limit_exceeded');
});

test('the widest fork over the largest data fits in the default limits', () => {
  const fields = Object.fromEntries(names(80).map((name) => [name, 1234]));
  const people = names(1000).map((id) => ({ id, ...fields }));
  const story = forEachPerson({ branch: { when: 'item.p0 > 0' } }).given(start({ people }));
  expect(JSON.stringify(people).length).toBeGreaterThan(850_000);
  expect(story.view().forks[0].needed).toBe(1000);
});

test('so do 1,000 branches that all take a rule with a set in one command', () => {
  const exit = { kind: 'rule', when: "key != '' && data.go", set: { checked: true } };
  const story = forEachPerson({ branch: { auto_enter: true }, exit });
  story.given(start({ people: names(1000).map((id) => ({ id, name: 'x'.repeat(100) })) }), setData({ go: true }));
  expect(story.view().status).toBe('completed');
});
