import { describe, expect, test } from '@jest/globals';
import { end, fork, leave, needing, sketch, step } from '../support/sketch.js';
import { enter, reopen, setData, start, Story, take } from '../support/story.js';

const finish = (branch: string, node = branch) => [enter(branch), take(node, { exit: 'P' })];
const statuses = (story: Story) => story.view().forks[0].branches.map(({ branch, status }) => `${branch} ${status}`);
const redo = (...keys: string[]) => ({ key: `redo-${keys.join('-')}`, to_node_key: 'P', redo: keys });

const twoBranches = () =>
  new Story(
    sketch([
      fork('P', ['a', 'b'], 'review', { ...redo('b'), ...leave('P') }),
      step('a', 'P', 'a', { key: 'later' }),
      step('b', 'P'),
      step('review', 'done', { key: 'again', to_node_key: 'P' }, redo('a'), redo('b')),
      end('done'),
    ]),
  ).given(start());

describe('a visit', () => {
  const optionsOf = (story: Story) => story.view().options.map(({ command }) => command as any);

  test('outlasts work on a sibling and an exit with no target', () => {
    const story = twoBranches().given(enter('a'));
    const back = optionsOf(story).find(({ exit }) => exit === 'P');
    story.given(...finish('b'), take('a', { exit: 'later' }), setData({ any: 1 }));
    expect(story.when(back)).toEqual(['ExitTaken a', 'BranchCompleted a', 'JoinFired P']);
  });

  test.each([
    ['a loop', [take('a', { exit: 'a' })]],
    ['a reopening', [take('a', { exit: 'P' }), reopen('a'), enter('a')]],
    ['a second pass', [take('a', { exit: 'P' }), ...finish('b'), take('review', { exit: 'again' }), enter('a')]],
  ])('is stale after %s', (_how, commands) => {
    const story = twoBranches().given(enter('a'));
    const back = optionsOf(story).find(({ exit }) => exit === 'P');
    expect(story.given(...commands).when(back)).toBe('stale_visit');
  });

  test('to a fork is stale for entering and reopening on its next pass', () => {
    const story = twoBranches();
    const [enterA] = optionsOf(story);
    story.given(...finish('a'), ...finish('b'), take('review', { exit: 'redo-a' }));
    expect(story.when(enterA)).toBe('stale_visit');
    expect(story.when({ ...reopen('b'), visit: enterA.visit })).toBe('stale_visit');
  });
});

describe('redo', () => {
  const joined = () => twoBranches().given(...finish('a'), ...finish('b'));

  test('keeps the other branches, also those kept by an earlier redo', () => {
    const story = joined().given(take('review', { exit: 'redo-a' }));
    expect(statuses(story)).toEqual(['a pending', 'b completed']);
    story.given(...finish('a'), take('review', { exit: 'redo-a' }));
    expect(statuses(story)).toEqual(['a pending', 'b completed']);
    expect(story.when(reopen('b'))).toEqual(['BranchReopened b']);
  });

  test('is the only way to keep any: a plain exit back starts empty', () => {
    expect(statuses(joined().given(take('review', { exit: 'again' })))).toEqual(['a pending', 'b pending']);
  });

  test('does not complete a branch that was unfinished when the fork closed', () => {
    const story = twoBranches().given(enter('a'), ...finish('b'));
    expect(story.when(take('P', { exit: 'redo-b' }))).toEqual(['ExitTaken P', 'BranchCancelled a', 'ForkOpened P']);
    expect(statuses(story)).toEqual(['a pending', 'b pending']);
  });

  test('names every item of a for_each, and awaits an item that came after the join', () => {
    const each = { key: 'p', to_node_key: 'p', for_each: 'data.people' };
    const story = new Story(
      sketch([
        fork('P', [each, 'a'], 'review'),
        step('p', 'P'),
        step('a', 'P'),
        step('review', 'done', redo('a'), redo('p')),
        end('done'),
      ]),
    ).given(start({ people: ['x/y'] }), ...finish('p[x/y]', 'p'), ...finish('a'));
    story.given(take('review', { exit: 'redo-a', data: { people: ['x/y', 7] } }));
    expect(statuses(story)).toEqual(['p[x/y] completed', 'p[7] pending', 'a pending']);
    story.given(...finish('p[7]', 'p'), ...finish('a'), take('review', { exit: 'redo-p' }));
    expect(statuses(story)).toEqual(['p[x/y] pending', 'p[7] pending', 'a completed']);
  });

  test('under a quorum counts what it kept, and offers again what was cancelled', () => {
    const steps = ['a', 'b', 'c'].map((key) => step(key, 'P'));
    const story = new Story(
      sketch([
        needing(2, fork('P', ['a', 'b', 'c'], 'review')),
        ...steps,
        step('review', 'done', redo('a')),
        end('done'),
      ]),
    ).given(start(), ...finish('a'), ...finish('b'), take('review', { exit: 'redo-a' }), enter('c'));
    expect(story.when(take('c'))).toEqual(['ExitTaken c', 'BranchCompleted c', 'BranchCancelled a', 'JoinFired P']);
  });
});

test('a reopened branch starts the fork inside it afresh', () => {
  const story = new Story(
    sketch([fork('P', ['Q', 'b'], 'done'), fork('Q', ['x'], 'P'), step('x', 'Q'), step('b', 'P'), end('done')]),
  ).given(start(), enter('Q'), enter('Q/x'), take('x'));
  expect(story.when(reopen('Q/x'))).toBe('branch_not_found');
  story.given(reopen('Q'), enter('Q'));
  expect(story.view().forks[1].branches).toMatchObject([{ branch: 'Q/x', status: 'pending' }]);
});
