import { type CompiledExit, type CompiledGraph, nodeOf, proven } from './compile.js';
import type { ForkView, Option, StepView, View } from './schema/view.js';
import { Evaluator } from './session/evaluator.js';
import { leadingRule } from './session/rules.js';
import { activePositions, type Branch, type Fork, neededBy, type Position, type Session } from './session/state.js';
import { waitingTimers } from './session/timers.js';

// Members that do not apply are left out, not set to undefined, so a view equals its own JSON.

export function branchLabel(evaluator: Evaluator, branch: Branch): string {
  const { label } = evaluator.definitionOf(branch);
  return branch.itemKey === undefined ? label : `${label} (${branch.itemKey})`;
}

function stayView(graph: CompiledGraph, position: Position): StepView {
  const { key, title, task, metadata } = nodeOf(graph, position.node);
  const stay: StepView = { branch: position.address, node: key };
  if (title !== undefined) stay.title = title;
  if (task !== undefined) stay.task = task;
  if (metadata) stay.metadata = metadata;
  return stay;
}

function stepView(evaluator: Evaluator, position: Position): StepView {
  const step = stayView(evaluator.graph, position);
  step.visit = position.visit;
  const around = evaluator.itemAround(position);
  if (around) step.item = around.item;
  const leading = leadingRule(evaluator, position);
  if (leading?.error !== undefined) {
    step.held_by = { exit: leading.rule.name, when: proven(leading.rule.when).source, error: leading.error };
  }
  return step;
}

function forkView(evaluator: Evaluator, fork: Fork): ForkView {
  const shown = stayView(evaluator.graph, fork.owner) as ForkView;
  shown.visit = fork.owner.visit;
  shown.needed = neededBy(fork);
  shown.completed = fork.completed;
  shown.branches = fork.branches.map((branch) => ({
    branch: branch.address,
    label: branchLabel(evaluator, branch),
    status: branch.status,
  }));
  return shown;
}

function exitOption(evaluator: Evaluator, position: Position, exit: CompiledExit): Option {
  const { address: branch, node, visit } = position;
  const option: Option = {
    label: exit.label,
    kind: exit.kind === 'ai' ? 'ai' : 'manual',
    command:
      branch === null
        ? { type: 'TakeExit', node, exit: exit.name, visit }
        : { type: 'TakeExit', branch, node, exit: exit.name, visit },
  };
  if (exit.criteria !== undefined) option.ai_criteria = exit.criteria;
  if (exit.when) {
    option.when = exit.when.source;
    option.holds = evaluator.test(exit.when, position) === true;
  }
  if (exit.roles) option.roles = [...exit.roles];
  return option;
}

function describeActive(evaluator: Evaluator, shown: View): void {
  const { graph, session } = evaluator;
  for (const position of activePositions(session)) {
    const node = nodeOf(graph, position.node);
    if (position.fork) {
      shown.forks.push(forkView(evaluator, position.fork));
      for (const branch of position.fork.branches) {
        if (branch.status !== 'pending') continue;
        const command = { type: 'EnterBranch', branch: branch.address, visit: position.visit } as const;
        shown.options.push({ label: branchLabel(evaluator, branch), command });
      }
    } else if (node.fork) {
      // Between two events of one command, a position can be on a parallel node with no fork open.
      continue;
    } else {
      shown.steps.push(stepView(evaluator, position));
    }
    for (const exit of node.offered) shown.options.push(exitOption(evaluator, position, exit));
  }
  if (!graph.hasTimeouts) return;
  shown.deadlines = waitingTimers(graph, session).map(({ position, exit, dueAt }) => ({
    branch: position.address,
    node: position.node,
    exit: exit.name,
    to: exit.to ?? null,
    due_at: new Date(dueAt).toISOString(),
  }));
}

/** What an agent should do now. `at` is the `now` of guards. An erased session has no graph. */
export function view(graph: CompiledGraph | undefined, session: Session, at: number): View {
  if (session.status === 'new') throw new Error('A session has no view before its first event.');
  const shown: View = {
    session_id: session.id,
    storyline: session.storyline,
    version: session.version,
    status: session.status,
    seq: session.seq,
    data: session.data,
    steps: [],
    forks: [],
    options: [],
  };
  if (session.subject !== undefined) shown.subject = session.subject;
  if (session.status === 'active') describeActive(new Evaluator(proven(graph), session, at), shown);
  else if (session.root.node) shown.steps.push(stayView(proven(graph), session.root));
  return shown;
}
