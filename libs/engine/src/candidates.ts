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
