import type { AccessRole } from '#api';
import { quoteAll, Refusal } from '#engine';

/** Who is calling, as the transport has established it. Nothing here comes from a command. */
export interface Caller {
  /** Recorded as the actor. Without it, events show the command's own `actor` as a claim. */
  name?: string;
  /** Access roles, and roles that storylines name. */
  roles: readonly string[];
  /** Limits the caller to this agent's storylines and their sessions. */
  agentName?: string;
  /** Needs no access role: the operator's own transport, or a service with no keys. It gives no storyline role. */
  unrestricted?: boolean;
  /**
   * The transport may deliver a command again by itself, as Kafka does. Every refusal is then remembered,
   * and SubmitInput does not wait for its verdict.
   */
  redelivers?: boolean;
}

/** The roles besides admin that open each kind of call. */
export const ACCESS = {
  write_storylines: ['author'],
  read_storylines: ['author', 'driver', 'auditor'],
  send_commands: ['driver'],
  read_sessions: ['driver', 'auditor'],
  audit: ['auditor'],
  administer: [],
} as const satisfies Record<string, readonly AccessRole[]>;

export type Permission = keyof typeof ACCESS;

export function can(caller: Caller, permission: Permission): boolean {
  const { roles } = caller;
  return (
    caller.unrestricted === true || roles.includes('admin') || ACCESS[permission].some((role) => roles.includes(role))
  );
}

export function authorize(caller: Caller, permission: Permission): void {
  if (can(caller, permission)) return;
  const needed = quoteAll([...ACCESS[permission], 'admin']);
  throw new Refusal('forbidden', `This call needs a key with one of the roles ${needed}.`);
}

/** For calls that reach beyond any one agent. */
export function authorizeEverywhere(caller: Caller, permission: Permission): void {
  authorize(caller, permission);
  if (caller.agentName === undefined) return;
  throw new Refusal('forbidden', 'This call needs a key that is not limited to one agent_name.');
}

export function sees(caller: Caller, agentName: string): boolean {
  return caller.agentName === undefined || caller.agentName === agentName;
}
