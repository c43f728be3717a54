import { describe, expect, test } from '@jest/globals';
import { brief } from '../support/cases.js';
import { abort, end, fork, sketch, step } from '../support/sketch.js';
import { enter, reopen, setData, start, Story, take } from '../support/story.js';

const timeout = (key: string, after: string, to_node_key?: string) => ({ kind: 'timeout', key, after, to_node_key });

describe('a timer racing the last branch', () => {
  // The inner fork gives up after a day and goes on at `manual`; the outer one expires after two.
  const atLastStep = () =>
    new Story(
      sketch([
        fork('outer', ['inner'], 'done', timeout('expire', 'P2D', 'expired')),
        fork('inner', ['last'], 'outer', timeout('give-up', 'P1D', 'manual')),
        step('last', 'inner'),
        step('manual', 'outer'),
        end('done'),
        abort('expired'),
      ]),
    ).given(start(), enter('inner'), enter('inner/last'));
  const FINISHED = [
    ...['ExitTaken last', 'BranchCompleted inner/last', 'JoinFired inner'],
    ...['BranchCompleted inner', 'JoinFired outer', 'SessionCompleted done'],
  ];

  test('loses to a command that is appended first, even after the deadline', () => {
    const story = atLastStep().later('P3D');
    const timers = story.timers();
    expect(story.when(take('last'))).toEqual(FINISHED);
    expect(timers.map((timer) => story.execute(timer).events)).toEqual([[], []]);
  });

  test('wins when it is first, and the inner deadline leaves the outer one running', () => {
    const story = atLastStep().later('P3D');
    const [inner, outer] = story.timers();
    expect(story.when(inner)).toEqual(['ExitTaken inner', 'BranchCancelled inner/last']);
    expect(story.when(take('last'))).toBe('node_not_active');
    expect(story.when(inner)).toEqual([]);
    expect(story.when(outer)).toEqual(['ExitTaken outer', 'BranchCancelled inner', 'SessionAborted expired']);
  });

  test('on the outer fork cancels the inner one and its timer', () => {
    const story = atLastStep().later('P3D');
    const [inner, outer] = story.timers();
    expect(story.when(outer)).toEqual([
      'ExitTaken outer',
      'BranchCancelled inner/last',
      'BranchCancelled inner',
      'SessionAborted expired',
    ]);
    expect(story.execute(inner).events).toEqual([]);
    expect(story.when(take('last'))).toBe('session_ended');
  });

  test('does nothing once its fork has joined and the session goes on', () => {
    const story = new Story(
      sketch([
        fork('P', ['a'], 'next', timeout('expire', 'P1D', 'done')),
        step('a', 'P'),
        step('next', 'done'),
        end('done'),
      ]),
    ).given(start(), enter('a'));
    const [timer] = story.later('P1D').timers();
    expect(story.given(take('a')).when(timer)).toEqual([]);
  });
});

describe('on a step', () => {
  const waiting = () =>
    new Story(
      sketch([
        fork('P', [{ key: 'a', to_node_key: 'wait', auto_enter: true }, 'b'], 'done'),
        step('wait', 'P', 'wait', { key: 'later' }, timeout('remind', 'P3D'), timeout('expire', 'P1M', 'expired')),
        step('b', 'P'),
        end('done'),
        abort('expired'),
      ]),
    ).given(start());

  test('the view lists the deadlines, soonest first', () => {
    expect(waiting().view().deadlines).toEqual([
      { branch: 'a', node: 'wait', exit: 'remind', to: null, due_at: '2030-01-18T09:00:00.000Z' },
      { branch: 'a', node: 'wait', exit: 'expire', to: 'expired', due_at: '2030-02-15T09:00:00.000Z' },
    ]);
  });

  test('a reminder fires once, not early, and keeps the visit', () => {
    const story = waiting();
    const [remind] = story.timers();
    const { options } = story.view();
    expect(story.later('P2DT23H59M59.999S').when(remind)).toEqual([]);
    expect(story.later('PT0.001S').when(remind)).toEqual(['ExitTaken wait']);
    expect(story.when(remind)).toEqual([]);
    expect(story.given(setData({ any: 1 })).wait('P7D')).toEqual([]);
    expect(story.view().options).toEqual(options);
  });

  test('an exit with no target does not restart the clock', () => {
    const story = waiting().later('P2D');
    story.given(take('wait', { exit: 'later' }));
    expect(story.wait('P1D').map(brief)).toEqual(['ExitTaken wait']);
  });

  test.each([
    ['a loop', [take('wait', { exit: 'wait' })]],
    ['a reopening', [take('wait', { exit: 'P' }), reopen('a')]],
  ])('after %s, the timer of the earlier visit does nothing and a new one runs', (_how, commands) => {
    const story = waiting();
    const [earlier] = story.timers();
    story.later('P2D').given(...commands);
    expect(story.timers()[0].command_id).not.toBe(earlier.command_id);
    expect(story.later('P3D').when(earlier)).toEqual([]);
    expect(story.when(story.timers()[0])).toEqual(['ExitTaken wait']);
  });

  test('after downtime the overdue timers fire in order', () => {
    const taken = waiting()
      .wait('P1Y')
      .filter(({ type }) => type === 'ExitTaken');
    expect(taken.map(({ data }) => data.exit)).toEqual(['remind', 'expire']);
  });
});

test('a refused timeout is recorded, rests, and is tried again after each data change', () => {
  const story = new Story(
    sketch([
      step('wait', timeout('go', 'PT1H', 'P')),
      fork('P', [{ key: 'a', to_node_key: 'a', for_each: 'data.people' }], 'done'),
      step('a', 'P'),
      end('done'),
    ]),
  ).given(start());
  const [first] = story.timers();
  expect(story.wait('PT1H')).toMatchObject([
    { type: 'CommandRefused', data: { command: 'FireTimer', code: 'expression_failed', exit: 'go' } },
  ]);
  expect(story.wait('P1D')).toEqual([]);

  story.given(setData({ people: [] }));
  expect(story.timers()[0].command_id).not.toBe(first.command_id);
  expect(story.wait('PT0S')).toMatchObject([{ data: { code: 'too_few_items' } }]);

  story.given(setData({ people: ['anna'] }));
  expect(story.wait('PT0S').map(brief)).toEqual(['ExitTaken wait', 'ForkOpened P']);
});

test('a rule that time has made true comes before a timeout', () => {
  const lapsed = { kind: 'rule', when: 'now > data.until', to_node_key: 'lapsed' };
  const story = new Story(sketch([step('wait', lapsed, timeout('go', 'P2D', 'done')), end('done'), abort('lapsed')]));
  story.given(start({ until: '2030-01-16' }));
  expect(story.wait('P2D').map(brief)).toEqual(['ExitTaken wait', 'SessionAborted lapsed']);
});
