import { describe, expect, test } from '@jest/globals';
import { end, sketch, step } from '../support/sketch.js';
import { setData, start, Story, take } from '../support/story.js';

const desk = (protected_data: object) =>
  new Story({
    ...sketch([
      step(
        'review',
        { key: 'sign', kind: 'ai', roles: ['officer', 'consul'], to_node_key: 'done' },
        { key: 'issue', when: 'data.review.ok', to_node_key: 'done' },
        { key: 'reset', set: { review: { ok: false } } },
      ),
      end('done'),
    ]),
    protected_data,
  });

describe('an exit with roles', () => {
  const sign = take('review', { exit: 'sign' });

  test('is refused to a caller with no role, another role, or only a claim', () => {
    const story = desk({}).given(start());
    expect(story.when(sign)).toBe('not_permitted');
    expect(story.when(sign, 'clerk', 'Officer')).toBe('not_permitted');
    expect(story.when({ ...sign, actor: 'officer', data: { roles: ['officer'] } })).toBe('not_permitted');
    expect(() => story.when({ ...sign, roles: ['officer'] })).toThrow('roles');
    expect(story.view()).toMatchObject({ status: 'active', data: {} });
  });

  test('is taken by a caller with any one of them', () => {
    expect(desk({}).given(start()).when(sign, 'consul')).toEqual(['ExitTaken review', 'SessionCompleted done']);
  });

  test('is refused when it is the only exit and goes unnamed', () => {
    const story = new Story(sketch([step('review', { roles: ['officer'], to_node_key: 'done' }), end('done')]));
    expect(story.given(start()).when(take('review'))).toBe('not_permitted');
  });

  test("is neither offered to the judge nor taken by it, even on an officer's message", () => {
    const story = desk({}).given(start());
    const input = story.say(undefined, 'officer');
    expect(story.candidates(input)).toEqual([]);
    const choice = { branch: null, node: 'review', exit: 'sign', visit: 1 };
    expect(story.judge(input, [choice], { roles: ['officer'] })).toEqual({
      events: ['InputJudged'],
      verdict: 'stayed',
      refused: ['not_permitted'],
    });
  });
});

describe('protected data', () => {
  const PROTECTED = {
    'review.ok': ['officer'],
    'people.*.cleared': ['officer'],
    'papers.*.stamp': ['officer'],
    'queue.0': ['officer'],
    geprüft: ['officer'],
    constructor: ['officer'],
  };
  const stamped = { id: 'lease', stamp: 'ok' };
  const DATA = {
    review: { ok: false, note: '' },
    people: { anna: { cleared: true }, ben: {} },
    papers: [stamped, { id: 'bill' }],
    queue: ['first', 'second'],
  };

  function started() {
    const story = desk(PROTECTED);
    expect(story.when(start(DATA), 'officer')).toEqual(['SessionStarted']);
    return story;
  }

  test.each([
    ['the path itself', { review: { ok: true } }],
    ['a null', { review: { ok: null } }],
    ['a value below it', { review: { ok: { really: true } } }],
    ['a null on its parent', { review: null }],
    ['a string over its parent', { review: 'gone' }],
    ['a list over its parent', { review: [{ ok: false }] }],
    ['a wildcard', { people: { ben: { cleared: true } } }],
    ['a new key under a wildcard', { people: { cy: { cleared: true } } }],
    ['removing a key under a wildcard', { people: { anna: null } }],
    ['moving a value to another key', { people: { anna: { cleared: null }, ben: { cleared: true } } }],
    ["a list's item", { papers: [stamped, { id: 'bill', stamp: 'ok' }] }],
    ['swapping ids in a list', { papers: [{ id: 'bill', stamp: 'ok' }, { id: 'lease' }] }],
    ['copying an item', { papers: [stamped, stamped] }],
    ['emptying a list', { papers: [] }],
    ['reordering under a position', { queue: ['second', 'first'] }],
    ['another spelling of the same letters', { ['geprüft'.normalize('NFD')]: true }],
    ['a name that every object inherits', { constructor: true }],
  ])('cannot be changed by %s', (_route, patch) => {
    const story = started();
    expect(story.when({ ...setData(patch), actor: 'officer' }, 'clerk')).toBe('not_permitted');
    expect(story.when(take('review', { exit: 'issue', data: patch }))).toBe('not_permitted');
    expect(story.view().data).toEqual(DATA);
    expect(story.when(setData(patch), 'officer')).toEqual(['DataChanged']);
  });

  test.each([{ review: { ok: true } }, { review: { ok: null } }, { people: [{ cleared: true }] }])(
    'cannot come with the start: %j',
    (data) => {
      const story = desk(PROTECTED);
      expect(story.when(start(data))).toBe('not_permitted');
      expect(story.history).toEqual([]);
    },
  );

  test.each([
    ['change what is beside it', { review: { note: 'hello' } }],
    ['send the value that it has', { review: { ok: false } }],
    ['add and remove what holds no protected value', { people: { ben: null, cy: { age: 3 } } }],
    ['add to and reorder a list with ids', { papers: [{ id: 'tax' }, { id: 'bill' }, { stamp: 'ok', id: 'lease' }] }],
  ])('lets anyone %s', (_what, patch) => {
    expect(started().when(setData(patch))).toEqual(['DataChanged']);
  });

  test("with no roles is changed only by an exit's set", () => {
    const story = desk({ review: [] }).given(start());
    expect(story.when(setData({ review: { ok: true } }), 'officer')).toBe('not_permitted');
    expect(story.when(take('review', { exit: 'reset' }))).toEqual(['ExitTaken review', 'DataChanged']);
    expect(story.view().data).toEqual({ review: { ok: false } });
  });

  test('under two paths needs a role for each', () => {
    const story = desk({ review: ['clerk'], 'review.ok': ['officer'] }).given(start());
    const patch = setData({ review: { ok: true } });
    expect([story.when(patch, 'clerk'), story.when(patch, 'officer')]).toEqual(['not_permitted', 'not_permitted']);
    expect(story.when(patch, 'clerk', 'officer')).toEqual(['DataChanged']);
  });
});
