import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { optional, quote, Refusal, SessionId } from '#engine';
import type { Tool } from './tools/tool.js';

// Unpinned, a session's id is its secret. Ids that callers choose or derive can be guessed, so the only ones in reach
// are those that this mode makes up. That needs no state, and so holds across restarts and behind a load balancer.
const SECRET_ID = /^drive-[0-9a-f]{32}$/;

/** start_session, with no way to choose the id or to learn of another session by colliding with it. */
export function withSecretId(start: Tool): Tool {
  const { session_id, command_id, ...fields } = start.input.shape;
  return {
    ...start,
    input: z.strictObject(fields),
    run: (args, call) => start.run({ ...args, session_id: `drive-${randomBytes(16).toString('hex')}` }, call),
  };
}

export function withOptionalSession(tool: Tool): Tool {
  const session_id = optional(SessionId).describe('Not needed: there is only one session.');
  return { ...tool, input: tool.input.extend({ session_id }) };
}

/** The arguments, held to the sessions in reach. Any other is refused alike, whether or not it exists. */
export function confine(args: { session_id?: string }, pinnedId: string | undefined): { session_id?: string } {
  const { session_id = pinnedId } = args;
  if (session_id === undefined) return args;
  if (pinnedId === undefined ? SECRET_ID.test(session_id) : session_id === pinnedId) return { ...args, session_id };
  const cure = pinnedId === undefined ? 'Use the session_id that start_session returned.' : 'Leave session_id out.';
  throw new Refusal('session_not_found', `This connection has no session ${quote(session_id)}. ${cure}`);
}
