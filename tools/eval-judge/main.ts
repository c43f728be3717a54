import { parse } from '#engine';
import { createJudge, JudgeEnvSchema } from '#judge';
import { readSamples } from './samples.js';
import { isRight, type Score, score, tally } from './score.js';

async function evaluate(path: string): Promise<void> {
  const judge = createJudge(parse(JudgeEnvSchema, process.env));
  if (!judge) throw new Error('Set JUDGE_MODEL and JUDGE_URL, and JUDGE_API_KEY if the endpoint needs one.');
  const scores: Score[] = [];
  for (const sample of readSamples(path)) {
    const verdict = await judge.judge(sample.hearing, new AbortController().signal);
    const scored = score(sample, verdict);
    scores.push(scored);
    const faults = [
      ...(scored.failed ? ['FAILED'] : []),
      ...scored.wrongApprovals.map((branch) => `WRONG APPROVAL of ${branch}`),
      ...scored.wrongRefusals.map((branch) => `wrong refusal of ${branch}`),
      ...scored.wrongEntries.map((branch) => `wrong entry of ${branch}`),
    ];
    console.log(`${scores.length}. ${faults.join(', ') || 'right'}: ${JSON.stringify(sample.hearing.message.text)}`);
    if (!isRight(scored)) console.log(verdict.reason.replace(/^/gm, '     '));
  }
  const groups = new Set([...scores.map(({ sample }) => sample.language), ...scores.map(({ sample }) => sample.kind)]);
  const rows = [...groups].map((group) => {
    return [group, tally(scores.filter(({ sample }) => [sample.language, sample.kind].includes(group)))] as const;
  });
  console.table({ ...Object.fromEntries(rows), all: tally(scores) });
}

try {
  await evaluate(process.argv[2] ?? 'tools/eval-judge/messages.yaml');
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
