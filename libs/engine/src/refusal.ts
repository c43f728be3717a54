export const REFUSAL_CODES = [
  'invalid_request',
  'command_id_reused',
  'session_not_found',
  'session_exists',
  'session_ended',
  'storyline_not_found',
  'storyline_not_published',
  'storyline_invalid',
  'key_taken',
  'branch_not_found',
  'branch_already_entered',
  'branch_already_completed',
  'branch_not_completed',
  'node_not_active',
  'ambiguous_branch',
  'stale_visit',
  'exit_not_found',
  'join_is_automatic',
  'exit_is_automatic',
  'condition_not_met',
  'limit_exceeded',
  'judge_not_configured',
  'not_permitted',
  'expression_failed',
  'too_few_items',
  'quorum_unreachable',
  'unauthenticated',
  'forbidden',
  'not_found',
] as const;

export type RefusalCode = (typeof REFUSAL_CODES)[number];

/** A final "no": asking again gets the same answer. Passing faults and bugs are other errors. */
export class Refusal<Context extends object = object> extends Error {
  override readonly name = 'Refusal';

  /**
   * @param detail What was expected, and what can be done instead.
   * @param context Further members of the answer, such as the session's view.
   */
  constructor(
    readonly code: RefusalCode,
    readonly detail: string,
    readonly context: Partial<Context> = {},
  ) {
    super(detail);
  }
}
