import { Refusal } from '../refusal.js';
import type { Choice, CommandOf, RecordVerdict } from '../schema/command.js';
import type { EventData } from '../schema/event.js';
import { isWithin, splitAddress } from '../session/address.js';
import { type Branch, isBranch, type PendingInput, type Position, positionAt, type Session } from '../session/state.js';
import { enterBranch } from './arrive.js';
import { takeChosenExit } from './commands.js';
import type { Circumstances, Draft } from './draft.js';
import { checkExitRoles } from './permissions.js';
import { settle } from './settle.js';
import { findBranch, findExit, findPosition } from './targets.js';

export function onSubmitInput(draft: Draft, { text, branch }: CommandOf<'SubmitInput'>, given: Circumstances): void {
  if (branch !== undefined) findBranch(draft.session, branch);
  if (!given.hasJudge) {
    throw new Refusal(
      'judge_not_configured',
      'The judge is off until the operator sets JUDGE_MODEL. Judge the ai_criteria yourself, and take the exit.',
    );
  }
  if (draft.session.pendingInputs.length >= draft.limits.pendingInputs) {
    throw new Refusal(
      'limit_exceeded',
      `${draft.limits.pendingInputs} messages already wait for the judge. Send this one when they have been judged.`,
    );
  }
  draft.emit({ type: 'InputReceived', data: { text, ...(branch !== undefined && { branch }) } });
}

/** A choice is pinned to a visit, or to a fork's if its branch was pending. Only entering that branch keeps it good. */
function isPinnedTo(position: Position, visit: number): boolean {
  if (position.status === 'active' && position.visit === visit) return true;
  const isUnmoved = position.status === 'pending' || position.arrivedAt === position.enteredAt;
  return isUnmoved && isBranch(position) && isPinnedTo(position.parent.owner, visit);
}

/** The chosen position, or the pending branch that leads to it, if it is still as the judge saw it. */
function anchorOf(session: Session, choice: Choice, input: number): Position | undefined {
  let address = choice.branch;
  while (address !== null && !session.branches.has(address)) address = splitAddress(address).owner;
  const anchor = positionAt(session, address);
  const isOpen = anchor?.status === 'pending' || (anchor?.status === 'active' && address === choice.branch);
  return isOpen && isPinnedTo(anchor, choice.visit) && input > anchor.evidenceAfter ? anchor : undefined;
}

function enterDownTo(draft: Draft, address: string): void {
  const { owner } = splitAddress(address);
  if (owner !== null) enterDownTo(draft, owner);
  const branch: Branch = findBranch(draft.session, address);
  if (branch.status !== 'pending') return;
  enterBranch(draft, branch);
  settle(draft);
}

function act(draft: Draft, choice: Choice, input: PendingInput): void {
  if (!isWithin(choice.branch, input.branch ?? null)) {
    throw new Refusal('not_permitted', 'The message was about another branch.');
  }
  if (choice.branch !== null) enterDownTo(draft, choice.branch);
  if (choice.exit === undefined) return;
  const position = findPosition(draft, choice.node, choice.branch ?? undefined);
  if (position.evidenceAfter >= input.seq) throw new Refusal('stale_visit', 'This visit began after the message.');
  const exit = findExit(draft, position, choice.exit);
  if (exit.kind !== 'ai') throw new Refusal('not_permitted', 'The judge can take only ai exits.');
  // The judge acts on a person's words, so it holds no role, whoever passed them on.
  checkExitRoles(exit, []);
  takeChosenExit(draft, position, exit, choice.reason);
  settle(draft);
}

/** Records a verdict once, and acts on each choice that the engine allows. A choice that it refuses moves nothing. */
export function onRecordVerdict(draft: Draft, { input, verdict }: RecordVerdict): void {
  const { session } = draft;
  const message = session.pendingInputs.find(({ seq }) => seq === input);
  if (!message) return;
  const choices = verdict.outcome === 'failed' ? [] : verdict.choices;
  const anchors = choices.map((choice) => anchorOf(session, choice, input));
  const visits = anchors.map((anchor) => (anchor?.status === 'active' ? anchor.visit : undefined));
  const data: EventData<'InputJudged'> = {
    input,
    model: verdict.model,
    verdict: verdict.outcome === 'failed' ? 'failed' : 'stayed',
    reason: verdict.reason,
    choices: [],
  };
  draft.emitPastLimits({ type: 'InputJudged', data });

  const exited = new Set<string | null>();
  for (const [index, choice] of choices.entries()) {
    const { visit, ...recorded } = choice;
    const anchor = anchors[index];
    // An earlier choice of this verdict may have moved the position on, or closed its fork.
    const isCurrent =
      session.status === 'active' &&
      !exited.has(choice.branch) &&
      (anchor?.status === 'pending' ||
        (anchor?.status === 'active' && anchor.visit === (visits[index] ?? anchor.visit)));
    const refused = isCurrent ? draft.attempt(() => act(draft, choice, message))?.code : 'stale_visit';
    if (!refused && choice.exit !== undefined) exited.add(choice.branch);
    data.choices.push(refused ? { ...recorded, refused } : recorded);
  }
  if (draft.events.length > 1) data.verdict = 'moved';
}
