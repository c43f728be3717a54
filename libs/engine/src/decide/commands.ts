import { type CompiledExit, proven } from '../compile.js';
import { Refusal } from '../refusal.js';
import type { CommandOf } from '../schema/command.js';
import type { EventData } from '../schema/event.js';
import { type Position, unfinishedBranches } from '../session/state.js';
import { quote } from '../wording.js';
import { arrive, enterBranch } from './arrive.js';
import { changeData, checkDataLimits } from './data.js';
import type { Circumstances, Draft } from './draft.js';
import { takeExit } from './exit.js';
import { checkExitRoles, checkProtectedData } from './permissions.js';
import { takeRuleInstead } from './settle.js';
import { checkPending, checkVisit, findBranch, findExit, findPosition } from './targets.js';

export function onStartSession(draft: Draft, command: CommandOf<'StartSession'>, given: Circumstances): void {
  const { version, graph_hash, agent_name } = proven(given.start);
  const { storyline, subject } = command;
  const data: EventData<'SessionStarted'> = { storyline, version, graph_hash, agent_name, node: draft.graph.entry };
  if (subject !== undefined) data.subject = subject;
  if (command.data) data.data = command.data;
  draft.emit({ type: 'SessionStarted', data });
  if (command.data) {
    checkDataLimits(draft, command.data);
    checkProtectedData(draft, {}, given.roles);
  }
  arrive(draft, draft.session.root);
}

export function onEnterBranch(draft: Draft, command: CommandOf<'EnterBranch'>): void {
  const branch = findBranch(draft.session, command.branch);
  checkPending(branch);
  checkVisit(branch.parent.owner, command.visit);
  enterBranch(draft, branch);
}

export function onReopenBranch(draft: Draft, { branch: address, visit, reason }: CommandOf<'ReopenBranch'>): void {
  const branch = findBranch(draft.session, address);
  if (branch.status !== 'completed') {
    throw new Refusal('branch_not_completed', `Branch ${quote(address)} is ${branch.status}, so it is open already.`);
  }
  checkVisit(branch.parent.owner, visit);
  draft.emit({ type: 'BranchReopened', data: { branch: address, ...(reason !== undefined && { reason }) } });
  draft.unsettled.push({ position: branch.parent.owner, deep: true });
}

/** Takes the exit that a caller or the judge chose, if its guard holds and no rule comes first. */
export function takeChosenExit(draft: Draft, position: Position, exit: CompiledExit, reason?: string): void {
  const holds = exit.when ? draft.test(exit.when, position) : true;
  if (holds !== true) {
    throw new Refusal(
      'condition_not_met',
      `Exit ${quote(exit.name)} needs ${quote(proven(exit.when).source)}, which ` +
        `${holds ? `cannot be evaluated: ${holds.error}` : 'is false'}. Send data that meets it, or take another exit.`,
    );
  }
  if (!takeRuleInstead(draft, position)) takeExit(draft, position, exit, reason);
}

export function onTakeExit(draft: Draft, command: CommandOf<'TakeExit'>, { roles }: Circumstances): void {
  const position = findPosition(draft, command.node, command.branch);
  checkVisit(position, command.visit);
  const exit = findExit(draft, position, command.exit);
  checkExitRoles(exit, roles);
  if (command.data) changeData(draft, command.data, roles);
  if (position.status !== 'active') {
    throw new Refusal(
      'node_not_active',
      `This command's data removes the branch that stands on ${quote(command.node)}. Send it with SetData instead.`,
    );
  }
  takeChosenExit(draft, position, exit, command.reason);
  if (command.data) draft.unsettleAll();
}

/** No limit applies, so a session can always be ended. */
export function onCancelSession(draft: Draft, { reason }: CommandOf<'CancelSession'>): void {
  for (const { address } of unfinishedBranches(draft.session.root.fork)) {
    draft.emitPastLimits({ type: 'BranchCancelled', data: { branch: address } });
  }
  draft.emitPastLimits({ type: 'SessionCancelled', data: reason === undefined ? {} : { reason } });
}
