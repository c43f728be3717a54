import type { Hearing, Message } from '#api';
import { type Candidate, isWithin } from '#engine';
import { ModelFailure } from './failure.js';

const MOST_CANDIDATES = 20;
const MOST_CANDIDATE_CHARS = 16_000;
const MOST_EVIDENCE_CHARS = 16_000;

/** One request to the model: candidates that share their evidence. */
export interface Question {
  candidates: Candidate[];
  earlier: Message[];
  message: Message;
}

/** Words, and single characters of the scripts that put no spaces between words. */
function termsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{sc=Han}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Thai}])[\p{L}\p{N}])+/gu));
}

function wordingOf({ labels, title, task, exits }: Candidate): string {
  return [...labels, title, task, ...exits.flatMap(({ exit, label, ai_criteria }) => [exit, label, ai_criteria])].join(
    ' ',
  );
}

/** The best matches first. A term counts for more the fewer candidates have it, as one traveller's name does. */
function byRelevance(candidates: Candidate[], text: string): Candidate[] {
  const said = termsOf(text);
  const matches = candidates.map((candidate) => ({
    candidate,
    terms: [...termsOf(wordingOf(candidate).slice(0, 2000))].filter((term) => said.has(term)),
  }));
  const holders = new Map<string, number>();
  for (const { terms } of matches) for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);
  return matches
    .map(({ candidate, terms }) => ({
      candidate,
      score: terms.reduce((sum, term) => sum + 1 / (holders.get(term) ?? 1), candidate.pending ? 0 : 0.25),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ candidate }) => candidate);
}

/** A candidate is heard whole or not at all: criteria that are cut short are easier to meet. */
function shortlist({ candidates, message }: Hearing): Candidate[] {
  const heard = new Set<Candidate>();
  let chars = 0;
  for (const candidate of byRelevance(candidates, message.text)) {
    const { length } = wordingOf(candidate);
    if (chars + length > MOST_CANDIDATE_CHARS) continue;
    chars += length;
    if (heard.add(candidate).size === MOST_CANDIDATES) break;
  }
  return candidates.filter((candidate) => heard.has(candidate));
}

/** Whole messages, dropped from the oldest on, so that no claim is ever shown without its later correction. */
function recentEvidence({ earlier, message }: Hearing): Message[] {
  let room = MOST_EVIDENCE_CHARS - message.text.length;
  if (room < 0) {
    throw new ModelFailure(
      `The judge reads messages of at most ${MOST_EVIDENCE_CHARS} characters. Send a shorter one.`,
    );
  }
  return earlier.slice(earlier.findLastIndex(({ text }) => (room -= text.length) < 0) + 1);
}

/** Splits a hearing into requests of bounded size, none of which holds a message that a candidate must not see. */
export function questionsOf(hearing: Hearing): Question[] {
  const evidence = recentEvidence(hearing);
  const questions = new Map<string, Question>();
  for (const candidate of shortlist(hearing)) {
    const earlier = evidence.filter(
      ({ seq, branch = null }) => seq > candidate.evidence_after && isWithin(candidate.branch, branch),
    );
    const key = earlier.map(({ seq }) => seq).join();
    const question = questions.get(key) ?? { candidates: [], earlier, message: hearing.message };
    question.candidates.push(candidate);
    questions.set(key, question);
  }
  return [...questions.values()];
}
