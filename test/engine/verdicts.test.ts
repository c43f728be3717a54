import { describe, expect, test } from '@jest/globals';
import { toSnapshot } from '#engine';
import { end, fork, needing, sketch, step } from '../support/sketch.js';
import { enter, reopen, setData, start, Story, take } from '../support/story.js';

const ai = (to_node_key: string, more: object = {}) => ({ kind: 'ai', key: 'ok', to_node_key, ...more });

const desk = () =>
  new Story(
    sketch([
      fork('P', ['id', 'bank'], ai('review')),
      step('id', ai('photo'), { key: 'skip', to_node_key: 'P' }),
      step('photo', ai('P')),
      fork('bank', ['own', 'sponsor'], 'P'),
      step('own', ai('bank')),
      step('sponsor', ai('bank', { when: 'data.sponsored' })),
      step('review', 'done', { key: 'redo', to_node_key: 'P', redo: ['id'] }),
      end('done'),
    ]),
  ).given(start({ sponsored: true }));

const listed = (story: Story, input) =>
  story.candidates(input).map(({ branch, node, exits }) => [branch, node, ...exits.map(({ exit }) => exit)].join(' '));

/** The choice of a branch's "ok" exit, as the judge would make it now. */
function ok(story: Story, input, address: string) {
  const { branch, node, visit } = story.candidates(input).find((candidate) => candidate.branch === address)!;
  return { branch, node, visit, exit: 'ok' };
}

describe('the candidates', () => {
  test('reach into nested pending branches, hold no join or manual exit, and change nothing', () => {
    const story = desk();
    const input = story.say();
    const before = JSON.stringify(toSnapshot(story.session));
    expect(listed(story, input)).toEqual(['id id ok', 'bank bank', 'bank/own own ok', 'bank/sponsor sponsor ok']);
    expect(story.candidates(input)[2]).toMatchObject({ labels: ['bank', 'own'], pending: true, visit: 2 });
    expect(JSON.stringify(toSnapshot(story.session))).toBe(before);
  });

  test('leave out an exit whose guard does not hold', () => {
    const story = desk().given(setData({ sponsored: null }));
    expect(listed(story, story.say())).toContain('bank/sponsor sponsor');
  });

  test("stay within the message's branch, and so does the verdict", () => {
    const story = desk().given(enter('bank'));
    const input = story.say('bank/own');
    expect(listed(story, input)).toEqual(['bank/own own ok']);
    expect(story.judge(input, [{ branch: 'id', node: 'id', exit: 'ok', visit: 2 }])).toMatchObject({
      events: ['InputJudged'],
      refused: ['not_permitted'],
    });
  });
});

describe('a verdict', () => {
  test('enters nested branches and takes their exits, and the engine joins', () => {
    const story = desk();
    const input = story.say();
    expect(story.judge(input, [ok(story, input, 'bank/own'), ok(story, input, 'bank/sponsor')])).toEqual({
      verdict: 'moved',
      refused: [undefined, undefined],
      events: [
        ...['InputJudged', 'BranchEntered bank', 'ForkOpened bank'],
        ...['BranchEntered bank/own', 'ExitTaken own', 'BranchCompleted bank/own'],
        ...['BranchEntered bank/sponsor', 'ExitTaken sponsor', 'BranchCompleted bank/sponsor'],
        ...['JoinFired bank', 'BranchCompleted bank'],
      ],
    });
  });

  test('is recorded once, and a failed one moves nothing', () => {
    const story = desk();
    const input = story.say();
    const choice = ok(story, input, 'id');
    expect(story.judge(input, [choice], { outcome: 'failed' })).toMatchObject({
      events: ['InputJudged'],
      verdict: 'failed',
    });
    expect(story.judge(input, [choice]).events).toEqual([]);
  });

  test.each([
    ['a join', { branch: null, node: 'P', exit: 'ok' }, 'join_is_automatic'],
    ['a manual exit', { branch: 'id', node: 'id', exit: 'skip' }, 'not_permitted'],
    ['a later step', { branch: 'id', node: 'photo', exit: 'ok' }, 'node_not_active'],
    ['an unknown branch', { branch: 'bank/other', node: 'own', exit: 'ok' }, 'branch_not_found'],
  ])('cannot take %s, and enters nothing on the way', (_what, choice, code) => {
    const story = desk();
    expect(story.judge(story.say(), [{ ...choice, visit: 2 }])).toEqual({
      events: ['InputJudged'],
      verdict: 'stayed',
      refused: [code],
    });
  });

  test('acts on the choices that are still good when the session has moved on', () => {
    const story = desk().given(enter('id'));
    const input = story.say();
    const choices = ['id', 'bank/sponsor', 'bank/own'].map((branch) => ok(story, input, branch));
    story.given(take('id', { exit: 'ok' }), setData({ sponsored: false }));
    expect(story.judge(input, choices).refused).toEqual(['stale_visit', 'condition_not_met', undefined]);
    expect(story.steps()).toEqual(['id:photo']);
  });

  test('is acted on in a branch that was only entered meanwhile, and not in one that has moved since', () => {
    const story = desk();
    const input = story.say();
    const choices = ['id', 'bank/own', 'bank/sponsor'].map((branch) => ok(story, input, branch));
    story.later('PT1S').given(enter('id'), enter('bank'), enter('bank/own'));
    story.later('PT1S').given(take('id', { exit: 'ok' }));
    expect(story.judge(input, choices).refused).toEqual(['stale_visit', undefined, undefined]);
    expect(story.steps()).toEqual(['id:photo']);
  });

  test('takes one step in a branch, however many it chose', () => {
    const story = desk();
    const input = story.say();
    const first = ok(story, input, 'id');
    expect(story.judge(input, [first, { ...first, node: 'photo' }]).refused).toEqual([undefined, 'stale_visit']);
  });

  test('does not reach into a second pass that its own first choice began', () => {
    const story = new Story(
      sketch([
        fork('P', ['Q'], 'done'),
        needing(1, fork('Q', ['x', 'y'], 'route')),
        step('x', ai('Q')),
        step('y', ai('Q')),
        step('route', { kind: 'rule', when: 'true', to_node_key: 'Q' }, 'P'),
        end('done'),
      ]),
    ).given(start());
    const input = story.say();
    const choices = [ok(story, input, 'Q/x'), ok(story, input, 'Q/y')];
    expect(story.judge(input, choices).refused).toEqual([undefined, 'stale_visit']);
  });
});

describe('a branch that begins with rules', () => {
  const rule = (when: string, to_node_key: string) => ({ kind: 'rule', when, to_node_key });
  const routed = (job: string) =>
    new Story(
      sketch([
        fork('P', ['funds', 'id'], 'done'),
        step('funds', rule('data.job == "child"', 'P'), rule('data.job == "paid"', 'payslip')),
        step('payslip', ai('P')),
        step('id', ai('P')),
        end('done'),
      ]),
    ).given(start({ job }));

  test('is judged on the step that they lead to, with what was said before', () => {
    const story = routed('paid');
    story.judge(story.say(), []);
    const input = story.later('PT1S').say();
    expect(story.candidates(input)[0]).toMatchObject({ node: 'payslip', pending: true, evidence_after: 1 });
    expect(story.judge(input, [ok(story, input, 'funds')]).events.at(-1)).toBe('BranchCompleted funds');
  });

  test('can be entered when they complete it, and its trial hides no other branch', () => {
    const story = routed('child');
    expect(listed(story, story.say())).toEqual(['funds funds', 'id id ok']);
  });

  test('loses its evidence when a rule moves it on later', () => {
    const story = routed('unknown').given(enter('funds'));
    const first = story.say();
    story.judge(first, []);
    story.later('PT1S').given(setData({ job: 'paid' }));
    expect(story.candidates(story.say())[0]!.evidence_after).toBeGreaterThan(first.seq);
  });
});

describe('evidence', () => {
  const skipId = [enter('id'), take('id', { exit: 'skip' })];
  const finishBank = [enter('bank'), enter('bank/own'), take('own'), enter('bank/sponsor'), take('sponsor')];

  test('a message that waited behind another counts for the step that the first one opened', () => {
    const story = desk();
    const [first, second] = [story.say(), story.say()];
    story.judge(first, [ok(story, first, 'id')]);
    expect(story.candidates(second)[0]).toMatchObject({ node: 'photo', evidence_after: first.seq });
  });

  test('a message from before a reopening counts on no step of that branch', () => {
    const story = desk();
    const input = story.say();
    const choice = ok(story, input, 'id');
    story.given(...skipId, reopen('id'));
    expect(listed(story, input)).not.toContain('id id ok');
    story.given(enter('id'), take('id', { exit: 'ok' }));
    expect(listed(story, input)).not.toContain('id photo ok');
    expect(story.judge(input, [choice]).refused).toEqual(['stale_visit']);
    expect(listed(story, story.say())).toContain('id photo ok');
  });

  test('nor does one from before a redo', () => {
    const story = desk();
    const input = story.say();
    story.given(...skipId, ...finishBank, take('review', { exit: 'redo' }));
    expect(listed(story, input)).toEqual([]);
    expect(listed(story, story.say())).toEqual(['id id ok']);
  });
});
