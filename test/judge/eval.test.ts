import { expect, test } from '@jest/globals';
import type { Verdict } from '#engine';
import { readSamples } from '../../tools/eval-judge/samples.js';
import { score, tally } from '../../tools/eval-judge/score.js';

const samples = readSamples('tools/eval-judge/messages.yaml');

const approving = (branches: string[], more: object = { exit: 'ok' }): Verdict => ({
  model: 'm',
  outcome: 'judged',
  reason: '',
  choices: branches.map((branch) => ({ branch, node: branch, visit: 1, reason: '', ...more })),
});

test('wrong approvals, wrong refusals, wrong entries and failed answers are counted apart', () => {
  const run = (verdict: (clears: string[]) => Verdict) => tally(samples.map((one) => score(one, verdict(one.clears))));
  const faultless = {
    messages: 64,
    'wrong approvals': '0 of 160',
    'wrong refusals': '0 of 32',
    'wrong entries': '0 of 122',
    'failed answers': 0,
  };
  expect(run(approving)).toEqual({ ...faultless, right: 64 });
  expect(run(() => approving([]))).toEqual({ ...faultless, right: 38, 'wrong refusals': '32 of 32' });
  expect(run(() => approving(['passport', 'bank', 'invite']))).toEqual({
    ...faultless,
    right: 2,
    'wrong approvals': '160 of 160',
  });
  expect(run(() => approving(['passport', 'bank', 'invite'], {}))).toEqual({
    ...faultless,
    right: 2,
    'wrong refusals': '32 of 32',
    'wrong entries': '122 of 122',
  });
  expect(run(() => ({ ...approving([]), outcome: 'failed' }))).toMatchObject({ right: 0, 'failed answers': 64 });
});
