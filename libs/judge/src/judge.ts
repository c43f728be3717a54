import type { Hearing, Judge } from '#api';
import type { Verdict } from '#engine';
import { readAnswer } from './answer.js';
import type { JudgeEnv } from './env.js';
import { ModelFailure } from './failure.js';
import type { Model } from './model.js';
import { promptOf } from './prompt.js';
import { questionsOf } from './questions.js';

const LONGEST_PAUSE_MS = 5_000;

async function hear(model: Model, hearing: Hearing, signal: AbortSignal): Promise<Pick<Verdict, 'reason' | 'choices'>> {
  const questions = questionsOf(hearing);
  const answers = await Promise.all(
    questions.map(async (question) => readAnswer(question, await model.ask(promptOf(question), signal))),
  );
  const outcomes = new Map(answers.flat());
  const choices = [];
  const reasons = [];
  for (const candidate of hearing.candidates) {
    const outcome = outcomes.get(candidate);
    if (outcome === undefined) continue;
    if (typeof outcome !== 'string') choices.push(outcome);
    reasons.push(`${candidate.branch ?? candidate.node}: ${typeof outcome === 'string' ? outcome : outcome.reason}`);
  }
  if (reasons.length === 0) reasons.push('The message concerns no open step.');
  const heard = questions.flatMap(({ candidates }) => candidates).length;
  if (heard < hearing.candidates.length) {
    reasons.push(
      `Only ${heard} of ${hearing.candidates.length} open steps were judged; name a branch to reach another.`,
    );
  }
  return { reason: reasons.join('\n'), choices };
}

/** The judge that the variables describe, or undefined while JUDGE_MODEL is not set. */
export function createJudge(env: JudgeEnv): Judge | undefined {
  const { JUDGE_MODEL: model, JUDGE_URL: url, JUDGE_TIMEOUT_MS: timeoutMs, JUDGE_RETRIES: retries } = env;
  if (model === undefined || url === undefined) return undefined;
  const endpoint = { model, url, apiKey: env.JUDGE_API_KEY, timeoutMs, retries, longestPauseMs: LONGEST_PAUSE_MS };
  // The SDK is slow to load, and most processes never judge.
  let loading: Promise<Model> | undefined;
  return {
    deadlineMs: (retries + 1) * timeoutMs + retries * LONGEST_PAUSE_MS,
    async judge(hearing, signal) {
      loading ??= import('./model.js').then(({ Model }) => new Model(endpoint));
      const finished = new AbortController();
      try {
        const found = await hear(await loading, hearing, AbortSignal.any([signal, finished.signal]));
        return { model, outcome: 'judged', ...found };
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        return { model, outcome: 'failed', reason: error.message, choices: [] };
      } finally {
        // One failed request fails the verdict, so the others need not go on.
        finished.abort();
      }
    },
  };
}
