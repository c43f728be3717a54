import type { Verdict } from '#engine';
import type { Sample } from './samples.js';

export interface Score {
  sample: Sample;
  failed: boolean;
  /** Branches that were cleared and should not have been. */
  wrongApprovals: string[];
  /** Branches that should have been cleared, and were not. A failed answer counts only as that. */
  wrongRefusals: string[];
}

export function score(sample: Sample, { outcome, choices }: Verdict): Score {
  const failed = outcome === 'failed';
  const cleared = choices.flatMap(({ branch, exit }) => (exit === undefined ? [] : (branch ?? [])));
  return {
    sample,
    failed,
    wrongApprovals: cleared.filter((branch) => !sample.clears.includes(branch)),
    wrongRefusals: failed ? [] : sample.clears.filter((branch) => !cleared.includes(branch)),
  };
}

export function isRight({ failed, wrongApprovals, wrongRefusals }: Score): boolean {
  return !failed && wrongApprovals.length + wrongRefusals.length === 0;
}

/** Approvals and refusals are counted for each step of each message that got an answer. */
export function tally(scores: Score[]): Record<string, string | number> {
  const answered = scores.filter(({ failed }) => !failed);
  const sum = (count: (score: Score) => number): number => answered.reduce((total, one) => total + count(one), 0);
  const due = sum(({ sample }) => sample.clears.length);
  const undue = sum(({ sample }) => sample.hearing.candidates.length) - due;
  return {
    messages: scores.length,
    right: scores.filter(isRight).length,
    'wrong approvals': `${sum(({ wrongApprovals }) => wrongApprovals.length)} of ${undue}`,
    'wrong refusals': `${sum(({ wrongRefusals }) => wrongRefusals.length)} of ${due}`,
    'failed answers': scores.length - answered.length,
  };
}
