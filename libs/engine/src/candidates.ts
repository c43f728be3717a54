import { type CompiledGraph, nodeOf } from './compile.js';
import { enterBranch } from './decide/arrive.js';
import { type Circumstances, Draft } from './decide/draft.js';
import { settleChanges } from './decide/settle.js';
import { isWithin } from './session/address.js';
import type { Branch, PendingInput, Position, Session } from './session/state.js';
import { branchLabel } from './view.js';

/** Something that the judge may choose: a step that is open, or that entering pending branches would open. */
export interface Candidate {
  branch: string | null;
  /** The labels of the branches down to this one. */
  labels: string[];
  node: string;
  title?: string;
  task?: string;
  /** The branch is pending: choosing this candidate, even with no exit, enters it. */
  pending: boolean;
  /** Pins a choice to this stay on the node or, for a pending branch, to this opening of its fork. */
  visit: number;
  /** Only messages after this seq are evidence here: what came before a reopening or a loop does not count. */
  evidence_after: number;
  exits: { exit: string; label?: string; ai_criteria?: string }[];
}

/** All that the judge may choose for one message, in declared order. It never holds a join or an exit with roles. */
export function candidatesFor(
  graph: CompiledGraph,
  session: Session,
  input: PendingInput,
  given: Pick<Circumstances, 'at' | 'limits'>,
): Candidate[] {
  const draft = new Draft(graph, session, given);
  const found: Candidate[] = [];
  const about = input.branch ?? null;

  const add = (
    position: Position,
    labels: string[],
    pendingPin: number | undefined,
    exits: Candidate['exits'],
  ): void => {
    const { address: branch, evidenceAfter: evidence_after } = position;
    const pending = pendingPin !== undefined;
    if (!(pending || exits.length > 0) || !isWithin(branch, about) || input.seq <= evidence_after) return;
    const { key: node, title, task } = nodeOf(graph, position.node);
    found.push({
      branch,
      labels,
      node,
      title,
      task,
      pending,
      visit: pendingPin ?? position.visit,
      evidence_after,
      exits,
    });
  };

  /** A pending branch is entered on trial, to see where its rules take it. */
  const tryBranch = (branch: Branch, labels: string[], pin: number): void => {
    enterBranch(draft, branch);
    const entered = { ...branch };
    settleChanges(draft);
    if (branch.status === 'active' && input.seq > branch.evidenceAfter) visit(branch, labels, pin);
    else add(entered, labels, pin, []);
  };

  const visit = (position: Position, labels: string[], pendingPin: number | undefined): void => {
    const exits = nodeOf(graph, position.node)
      .offered.filter(
        ({ kind, roles, when }) => kind === 'ai' && !roles && (!when || draft.test(when, position) === true),
      )
      .map(({ name, label, criteria }) => ({ exit: name, label, ai_criteria: criteria }));
    add(position, labels, pendingPin, exits);
    for (const branch of position.fork?.branches ?? []) {
      if (!isWithin(branch.address, about) && !isWithin(about, branch.address)) continue;
      const path = [...labels, branchLabel(draft, branch)];
      if (branch.status === 'active') visit(branch, path, pendingPin);
      else if (branch.status === 'pending') draft.tryOut(() => tryBranch(branch, path, pendingPin ?? position.visit));
    }
  };

  draft.tryOut(() => {
    // The message no longer waits when its verdict is acted on, and that decides which moves it outlasts.
    draft.journal.set(
      session,
      'pendingInputs',
      session.pendingInputs.filter(({ seq }) => seq !== input.seq),
    );
    visit(session.root, [], undefined);
  });
  return found;
}
