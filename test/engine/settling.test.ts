import { expect, test } from '@jest/globals';
import { abort, end, fork, sketch, step } from '../support/sketch.js';
import { enter, setData, start, Story, take } from '../support/story.js';

const rule = (when: string, to_node_key: string, more: object = {}) => ({ kind: 'rule', when, to_node_key, ...more });
const auto = (key: string) => ({ key, to_node_key: key, auto_enter: true });

test('the engine works outer first, then in declared order', () => {
  const story = new Story(
    sketch([
      fork('P', [auto('Q'), auto('b')], 'done'),
      fork('Q', [auto('x')], 'P'),
      step('x', rule('true', 'Q')),
      step('b', rule('true', 'P')),
      end('done'),
    ]),
  );
  expect(story.when(start())).toEqual([
    ...['SessionStarted', 'ForkOpened P', 'BranchEntered Q', 'ForkOpened Q', 'BranchEntered b'],
    ...['BranchEntered Q/x', 'ExitTaken x', 'BranchCompleted Q/x', 'JoinFired Q', 'BranchCompleted Q'],
    ...['ExitTaken b', 'BranchCompleted b', 'JoinFired P', 'SessionCompleted done'],
  ]);
});

test("after a command's data, an earlier branch's rule comes before that of the branch that moved", () => {
  const story = new Story(
    sketch([
      fork('P', [auto('a'), auto('b')], 'done'),
      step('a', rule('data.go', 'P')),
      step('b', 'b2'),
      step('b2', rule('data.go', 'P')),
      end('done'),
    ]),
  ).given(start());
  expect(story.when(take('b', { data: { go: true } }))).toEqual([
    ...['DataChanged', 'ExitTaken b', 'ExitTaken a', 'BranchCompleted a', 'ExitTaken b2', 'BranchCompleted b'],
    ...['JoinFired P', 'SessionCompleted done'],
  ]);
});

function nestedWatchers(lastExit: object = {}) {
  return new Story(
    sketch([
      fork('P', [auto('Q')], 'done', rule('data.fraud', 'rejected')),
      fork('Q', [auto('x')], 'P', rule('data.fraud', 'probe')),
      step('x', { to_node_key: 'Q', ...lastExit }),
      step('probe', 'P'),
      end('done'),
      abort('rejected'),
    ]),
  ).given(start());
}

test("the outermost true rule is taken in place of a command's exit", () => {
  expect(nestedWatchers().when(take('x', { data: { fraud: true } }))).toEqual([
    ...['DataChanged', 'ExitTaken P'],
    ...['BranchCancelled Q/x', 'BranchCancelled Q', 'SessionAborted rejected'],
  ]);
});

test("a rule that the last exit's own set makes true stops every join", () => {
  expect(nestedWatchers({ set: { fraud: true } }).when(take('x'))).toEqual([
    ...['ExitTaken x', 'DataChanged', 'BranchCompleted Q/x'],
    ...['ExitTaken P', 'BranchCancelled Q', 'SessionAborted rejected'],
  ]);
});

test("a branch that an exit's set requires is awaited, and entered", () => {
  const extra = { ...auto('extra'), when: 'has(data.more)' };
  const story = new Story(
    sketch([
      fork('P', ['a', extra], 'done'),
      step('a', { to_node_key: 'P', set: { more: 1 } }),
      step('extra', 'P'),
      end('done'),
    ]),
  ).given(start(), enter('a'), take('a'));
  expect(story.steps()).toEqual(['extra:extra']);
});

test('an inner for_each reads the outer item, and goes with it', () => {
  const story = new Story(
    sketch([
      fork('P', [{ ...auto('Q'), for_each: 'data.families', min_items: 0 }], 'done'),
      fork('Q', [{ ...auto('x'), for_each: 'item.members' }], 'P'),
      step('x', rule('item.ok', 'Q')),
      end('done'),
    ]),
  ).given(start({ families: { li: { members: { an: { ok: true }, bo: {} } } } }));
  expect(story.view().steps).toMatchObject([{ branch: 'Q[li]/x[bo]', held_by: { error: 'item.ok is missing' } }]);
  expect(Object.isFrozen(story.view().steps[0].item)).toBe(true);
  expect(story.when(setData({ families: { li: null } }))).toEqual([
    ...['DataChanged', 'BranchCancelled Q[li]/x[bo]', 'BranchRemoved Q[li]'],
    ...['JoinFired P', 'SessionCompleted done'],
  ]);
});

test.each([
  ['twins', ['a', 'a']],
  ['twins but for their spelling', ['é', 'é'.normalize('NFD')]],
  ['a number and its text', [1, '1']],
  ['an object with no id', [{ name: 'a' }]],
  ['a null', [null]],
  ['a key with a bracket', ['a]/b[c']],
])('items are refused with %s', (_what, items) => {
  const each = { key: 'a', to_node_key: 'a', for_each: 'data.items' };
  const story = new Story(sketch([fork('P', [each], 'done'), step('a', 'P'), end('done')]));
  expect(story.when(start({ items }))).toBe('expression_failed');
});
