import { type CompiledExit, nodeOf } from '../compile.js';
import { isAutomatic } from '../graph/exits.js';
import { Refusal } from '../refusal.js';
import { activePositions, type Branch, neededBy, type Position, type Session } from '../session/state.js';
import { quote, quoteAll } from '../wording.js';
import type { Draft } from './draft.js';

// Finds the branch, position or exit that a command names, or refuses with what could be named instead.

function addresses(branches: Iterable<Branch>, ...statuses: Branch['status'][]): string {
  const chosen = [...branches].filter(({ status }) => statuses.includes(status));
  return quoteAll(chosen.map(({ address }) => address).sort());
}

export function findBranch(session: Session, address: string): Branch {
  const branch = session.branches.get(address);
  if (branch) return branch;
  const open = addresses(session.branches.values(), 'pending', 'active', 'completed');
  throw new Refusal('branch_not_found', `No open fork has a branch ${quote(address)}. The branches are: ${open}.`);
}

export function checkPending(branch: Branch): void {
  if (branch.status === 'pending') return;
  const name = `Branch ${quote(branch.address)}`;
  if (branch.status === 'active') {
    throw new Refusal(
      'branch_already_entered',
      `${name} is already on ${quote(branch.node)}. Take an exit from there.`,
    );
  }
  const waiting = addresses(branch.parent.branches, 'pending', 'active');
  throw new Refusal(
    'branch_already_completed',
    `${name} is complete, and the join waits for: ${waiting}. To do it again, reopen it first.`,
  );
}

export function checkVisit(position: Position, visit: number | undefined): void {
  if (visit === undefined || visit === position.visit) return;
  throw new Refusal(
    'stale_visit',
    `The command is for visit ${visit}, and ${quote(position.node)} is now on visit ${position.visit}. ` +
      'Read the session again and choose from its options.',
  );
}

function nodeNotActive(draft: Draft, node: string, address: string | undefined): Refusal {
  const { session } = draft;
  const who = address === undefined ? 'Nothing stands' : `Branch ${quote(address)} does not stand`;
  const nodes = quoteAll([...new Set(activePositions(session).map((position) => position.node))]);
  const ways = [...session.branches.values()].filter((branch) => draft.definitionOf(branch).to === node);
  const cure = ways.some(({ status }) => status === 'pending')
    ? ` To reach it, first enter the branch: ${addresses(ways, 'pending')}.`
    : '';
  return new Refusal('node_not_active', `${who} on node ${quote(node)}. The session stands on: ${nodes}.${cure}`);
}

export function findPosition(draft: Draft, node: string, address: string | undefined): Position {
  const { root, standing } = draft.session;
  const onNode = standing.get(node);
  if (address === undefined) {
    if (root.node === node) return root;
    if (onNode && onNode.size > 1) {
      throw new Refusal(
        'ambiguous_branch',
        `Several branches stand on ${quote(node)}. Set "branch" to one of: ${addresses(onNode.values(), 'active')}.`,
      );
    }
  }
  const position = address === undefined ? onNode?.values().next().value : onNode?.get(address);
  if (position) return position;
  throw nodeNotActive(draft, node, address);
}

function joinIsAutomatic({ node, fork }: Position): Refusal {
  const progress = fork ? `${fork.completed} of ${neededBy(fork)}` : 'none';
  return new Refusal(
    'join_is_automatic',
    `No command can take the join exit of ${quote(node)}: the engine takes it when the branches are complete ` +
      `(${progress} so far). It waits for: ${addresses(fork?.branches ?? [], 'pending', 'active')}.`,
  );
}

export function findExit(draft: Draft, position: Position, name: string | undefined): CompiledExit {
  const { key, exits, offered } = nodeOf(draft.graph, position.node);
  const exit = name === undefined ? (offered.length === 1 ? offered[0] : undefined) : exits.get(name);
  if (exit?.effect === 'join' || (name === undefined && position.fork && offered.length === 0)) {
    throw joinIsAutomatic(position);
  }
  if (exit && exit.effect !== 'ignored' && !isAutomatic(exit)) return exit;

  const choices = `The exits that a command can take there: ${quoteAll(offered.map((choice) => choice.name))}.`;
  if (exit && isAutomatic(exit)) {
    const trigger = exit.when ? `${quote(exit.when.source)} is true` : 'its time has passed';
    throw new Refusal('exit_is_automatic', `The engine takes exit ${quote(exit.name)} once ${trigger}. ${choices}`);
  }
  const fault = name === undefined ? `Name an exit of ${quote(key)}` : `${quote(key)} offers no exit ${quote(name)}`;
  throw new Refusal('exit_not_found', `${fault}. ${choices}`);
}
