import { STATUS_CODES } from 'node:http';
import { isRefusal, type Problem, Unavailable } from '#api';
import type { RefusalCode } from '#engine';
import { StoreUnavailable, UnreadableStore } from '#event-store';

export const PROBLEM_TYPE = 'application/problem+json';

/** 409: the same request could succeed in another state. 422: it does not fit the storyline or a limit. */
const STATUS: Record<RefusalCode, number> = {
  invalid_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_permitted: 403,
  not_found: 404,
  session_not_found: 404,
  storyline_not_found: 404,
  command_id_reused: 409,
  session_exists: 409,
  session_ended: 409,
  storyline_not_published: 409,
  key_taken: 409,
  branch_already_entered: 409,
  branch_already_completed: 409,
  branch_not_completed: 409,
  node_not_active: 409,
  stale_visit: 409,
  condition_not_met: 409,
  storyline_invalid: 422,
  branch_not_found: 422,
  ambiguous_branch: 422,
  exit_not_found: 422,
  join_is_automatic: 422,
  exit_is_automatic: 422,
  limit_exceeded: 422,
  judge_not_configured: 422,
  expression_failed: 422,
  too_few_items: 422,
  quorum_unreachable: 422,
};

/** A refusal that only HTTP has, with a status more exact than its code's. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    readonly code: RefusalCode,
    detail: string,
  ) {
    super(detail);
  }
}

export function problem(status: number, code: Problem['code'], detail: string): Problem {
  const refusal = status < 429 || status === 431 ? { duplicate: false } : {};
  return { type: 'about:blank', title: STATUS_CODES[status] ?? '', status, code, detail, ...refusal };
}

function fastifyProblem({ code, statusCode }: { code?: string; statusCode?: number }, bodyLimit: number): Problem {
  switch (code) {
    case 'FST_ERR_CTP_BODY_TOO_LARGE':
      return problem(413, 'limit_exceeded', `The body is larger than ${bodyLimit} bytes. Send less at a time.`);
    case 'FST_ERR_CTP_INVALID_MEDIA_TYPE':
      return problem(415, 'invalid_request', 'Send the body as JSON, with the header Content-Type: application/json.');
    case 'FST_ERR_BAD_URL':
      return problem(400, 'invalid_request', 'The URL is malformed. Percent-encode its parts as UTF-8.');
    default:
      if (statusCode === 404) return problem(404, 'not_found', 'Nothing is at this URL. See /openapi.json.');
      return statusCode !== undefined && statusCode < 500
        ? problem(statusCode, 'invalid_request', 'The request is malformed or incomplete. Check it and send it again.')
        : problem(500, 'internal', "The service met a fault of its own. The service's log has the details.");
  }
}

export function problemOf(error: unknown, bodyLimit: number): Problem {
  if (isRefusal(error)) return { ...problem(STATUS[error.code], error.code, error.detail), ...error.context };
  if (error instanceof HttpRefusal) return problem(error.status, error.code, error.message);
  if (error instanceof Unavailable) return problem(error.code === 'overloaded' ? 429 : 503, error.code, error.message);
  if (error instanceof StoreUnavailable) return problem(503, 'unavailable', error.message);
  if (error instanceof UnreadableStore) return problem(500, 'internal', error.message);
  return fastifyProblem(error ?? {}, bodyLimit);
}
