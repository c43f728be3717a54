import { type CompiledGraph, nodeOf } from './compile.js';
import { enterBranch } from './decide/arrive.js';
import { type Circumstances, Draft } from './decide/draft.js';
import { pinOf } from './decide/input.js';
import { isWithin } from './session/address.js';
import { isBranch, type PendingInput, type Position, type Session } from './session/state.js';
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
  // Pending branches are entered on trial, to see what they open.
  const draft = new Draft(graph, session, given);
  const found: Candidate[] = [];
  const about = input.branch ?? null;

  const visit = (position: Position, labels: string[], pendingPin: number | undefined): void => {
    const pin = pendingPin ?? pinOf(position);
    const pending = pendingPin !== undefined || position.status === 'pending';
    const isAbout = isWithin(position.address, about);
    if (!isAbout && !isWithin(about, position.address)) return;
    if (isBranch(position) && position.status === 'pending') draft.attempt(() => enterBranch(draft, position));
    if (position.status !== 'active') return;

    const { key, title, task, offered } = nodeOf(graph, position.node);
    const exits = offered
      .filter(({ kind, roles, when }) => kind === 'ai' && !roles && (!when || draft.test(when, position) === true))
      .map(({ name, label, criteria }) => ({ exit: name, label, ai_criteria: criteria }));
    const evidence_after = position.evidenceAfter;
    if ((pending || exits.length > 0) && isAbout && input.seq > evidence_after) {
      const branch = position.address;
      found.push({ branch, labels, node: key, title, task, pending, visit: pin, evidence_after, exits });
    }
    for (const branch of position.fork?.branches ?? []) {
      visit(branch, [...labels, branchLabel(draft, branch)], pending ? pin : undefined);
    }
  };

  draft.attempt(() => visit(session.root, [], undefined));
  draft.journal.undo();
  return found;
}
