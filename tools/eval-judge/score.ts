import type { Verdict } from '#engine';
import type { Sample } from './samples.js';

export interface Score {
  sample: Sample;
  failed: boolean;
  /** Branches that were cleared and should not have been. */
  wrongApprovals: string[];
  /** Branches that should have been cleared, and were not. A failed answer counts only as that. */
  wrongRefusals: string[];
  /** Branches that were entered and left open, though the message is not about them. */
  wrongEntries: string[];
}

export function score(sample: Sample, { outcome, choices }: Verdict): Score {
  const failed = outcome === 'failed';
  const cleared = choices.flatMap(({ branch, exit }) => (exit === undefined ? [] : (branch ?? [])));
  const entered = choices.flatMap(({ branch, exit }) => (exit === undefined ? (branch ?? []) : []));
  return {
    sample,
    failed,
    wrongApprovals: cleared.filter((branch) => !sample.clears.includes(branch)),
    wrongRefusals: failed ? [] : sample.clears.filter((branch) => !cleared.includes(branch)),
    wrongEntries: entered.filter((branch) => ![...sample.clears, ...sample.mentions].includes(branch)),
  };
}

export function isRight({ failed, wrongApprovals, wrongRefusals, wrongEntries }: Score): boolean {
  return !failed && wrongApprovals.length + wrongRefusals.length + wrongEntries.length === 0;
}

/** Mistakes are counted for each step of each message that got an answer. */
export function tally(scores: Score[]): Record<string, string | number> {
  const answered = scores.filter(({ failed }) => !failed);
  const sum = (count: (score: Score) => number): number => answered.reduce((total, one) => total + count(one), 0);
  const due = sum(({ sample }) => sample.clears.length);
  const undue = sum(({ sample }) => sample.hearing.candidates.length) - due;
  const unmentioned = undue - sum(({ sample }) => sample.mentions.length);
  return {
    messages: scores.length,
    right: scores.filter(isRight).length,
    'wrong approvals': `${sum(({ wrongApprovals }) => wrongApprovals.length)} of ${undue}`,
    'wrong refusals': `${sum(({ wrongRefusals }) => wrongRefusals.length)} of ${due}`,
    'wrong entries': `${sum(({ wrongEntries }) => wrongEntries.length)} of ${unmentioned}`,
    'failed answers': scores.length - answered.length,
  };
}
