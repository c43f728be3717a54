import { z } from 'zod';
import type { Candidate, Choice } from '#engine';
import { ModelFailure } from './failure.js';
import type { Question } from './questions.js';

const LONGEST_REASON = 300;
const LONGEST_QUOTES = 400;

/** What the model found for one candidate. The order makes it look at the evidence before it decides. */
interface Finding {
  quotes: string[];
  reason: string;
  criteria_met: boolean;
  exit: string | null;
}

export function stepName(index: number): string {
  return `step_${index + 1}`;
}

/** Exits are offered by number, because an endpoint's grammar may not take every character of a name. */
export function exitName(index: number): string {
  return `exit_${index + 1}`;
}

/** One member for each candidate, which can name only that candidate's exits. */
export function answerSchema({ candidates }: Question): z.ZodType<Record<string, Finding | null>> {
  const findings = candidates.map(({ exits }, index) => {
    const exit = exits.length > 0 ? z.enum(exits.map((_, at) => exitName(at))).nullable() : z.null();
    const finding = z.strictObject({
      quotes: z.array(z.string()),
      reason: z.string(),
      criteria_met: z.boolean(),
      exit,
    });
    return [stepName(index), finding.nullable()] as const;
  });
  return z.strictObject(Object.fromEntries(findings));
}

/** A model's text on one line, short, and free of what a store cannot keep. */
function storable(text: string, mostChars: number): string {
  const cut = text.length > mostChars ? `${text.slice(0, mostChars)}…` : text;
  return cut.replace(/[\p{Cc}\p{Cs}\s]+/gu, ' ').trim();
}

/** Models change case, spacing and punctuation as they quote. They may not change a letter or a digit. */
function essence(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\p{P}\s]/gu, '');
}

function choiceOf(candidate: Candidate, finding: Finding, evidence: string[]): Choice | string {
  const { branch, node, visit, pending, exits } = candidate;
  const quotes = finding.quotes.filter(essence);
  const isGrounded =
    quotes.length > 0 && quotes.map(essence).every((quote) => evidence.some((text) => text.includes(quote)));
  if (!isGrounded) return "The model's finding was dropped, because it did not quote the person's own words.";
  const reason = storable(finding.reason, LONGEST_REASON) || 'The model gave no reason.';
  const exit = finding.criteria_met ? exits.find((_, at) => exitName(at) === finding.exit)?.exit : undefined;
  if (exit === undefined) return pending ? { branch, node, visit, reason } : reason;
  const quoted = storable(quotes.join('" … "'), LONGEST_QUOTES);
  return { branch, node, exit, visit, reason: `${reason} Evidence: "${quoted}"` };
}

/** For each candidate that the model spoke of: a choice, or why there is none. */
export function readAnswer(question: Question, text: string): [Candidate, Choice | string][] {
  let findings;
  try {
    findings = answerSchema(question).parse(JSON.parse(text));
  } catch {
    throw new ModelFailure("The model's answer is not the JSON that was asked for.");
  }
  const evidence = [...question.earlier, question.message].map((message) => essence(message.text));
  return question.candidates.flatMap((candidate, index) => {
    const finding = findings[stepName(index)];
    return finding ? [[candidate, choiceOf(candidate, finding, evidence)]] : [];
  });
}
