import { z } from 'zod';
import type { Candidate, Choice } from '#engine';
import { ModelFailure } from './failure.js';
import type { Question } from './questions.js';
import { hasWords, type QuoteCheck, quoteCheck } from './quotes.js';

const LONGEST_REASON = 300;
const LONGEST_QUOTES = 400;
const NAME_WORDS = 4;
const DROPPED = "The model's finding was dropped, because it";

/**
 * What the model found for one candidate, in the order that it writes it. With the criteria and the evidence just
 * written out, a small model is less ready to approve on the person's say-so.
 */
interface Finding {
  needs: string;
  quotes: string[];
  reason: string;
  criteria_met: boolean;
  exit: string | null;
  /** Small models write a finding for every step, even where they should write null. */
  mentioned: boolean;
}

/** A few of the author's words keep the model from taking one step for another. Any grammar takes ASCII. */
export function stepName({ title, node }: Candidate, index: number): string {
  const words = (title ?? node).toLowerCase().match(/[a-z\d]{1,20}/g) ?? [];
  return ['step', index + 1, ...words.slice(0, NAME_WORDS)].join('_');
}

/** Exits are offered by number, because an endpoint's grammar may not take every character of a name. */
export function exitName(index: number): string {
  return `exit_${index + 1}`;
}

/** One member for each candidate, which can name only that candidate's exits. */
export function answerSchema({ candidates }: Question): z.ZodType<Record<string, Finding | null>> {
  const findings = candidates.map((candidate, index) => {
    const { exits } = candidate;
    const exit = exits.length > 0 ? z.enum(exits.map((_, at) => exitName(at))).nullable() : z.null();
    const finding = z.strictObject({
      needs: z.string(),
      quotes: z.array(z.string()),
      reason: z.string(),
      criteria_met: z.boolean(),
      exit,
      mentioned: z.boolean(),
    });
    return [stepName(candidate, index), finding.nullable()] as const;
  });
  return z.strictObject(Object.fromEntries(findings));
}

/** A model's text on one line, short, and free of what a store cannot keep. */
function storable(text: string, mostChars: number): string {
  const cut = text.length > mostChars ? `${text.slice(0, mostChars)}…` : text;
  return cut.replace(/[\p{Cc}\p{Cs}\s]+/gu, ' ').trim();
}

function choiceOf(candidate: Candidate, finding: Finding, isQuote: QuoteCheck): Choice | string | undefined {
  const { branch, node, visit, pending, exits } = candidate;
  const quotes = finding.quotes.filter(hasWords);
  const approves = finding.criteria_met && exits.length > 0;
  if (!approves && (!finding.mentioned || quotes.length === 0)) return undefined;
  if (quotes.length === 0 || !quotes.every(isQuote)) return `${DROPPED} did not quote the person's own words.`;
  const exit = approves ? exits.find((_, at) => exitName(at) === finding.exit)?.exit : undefined;
  if (approves && (exit === undefined || !finding.mentioned)) return `${DROPPED} contradicts itself.`;
  const reason = storable(finding.reason, LONGEST_REASON) || 'The model gave no reason.';
  if (exit === undefined) return pending ? { branch, node, visit, reason } : reason;
  const quoted = storable(quotes.join('" … "'), LONGEST_QUOTES);
  return { branch, node, exit, visit, reason: `${reason} Evidence: "${quoted}"` };
}

/** For each candidate that the message concerns: a choice, or why there is none. */
export function readAnswer(question: Question, text: string): [Candidate, Choice | string][] {
  let findings;
  try {
    findings = answerSchema(question).parse(JSON.parse(text));
  } catch {
    throw new ModelFailure("The model's answer is not the JSON that was asked for.");
  }
  const isQuote = quoteCheck([...question.earlier, question.message].map(({ text }) => text));
  return question.candidates.flatMap((candidate, index) => {
    const finding = findings[stepName(candidate, index)];
    const outcome = finding && choiceOf(candidate, finding, isQuote);
    return outcome ? [[candidate, outcome]] : [];
  });
}
