import type { View } from '#engine';

function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', heading, ...lines.map((line) => `  ${line}`)];
}

function place({ branch, node }: { branch?: string | null; node: string }): string {
  return branch ? `${node} in ${branch}` : node;
}

/** A session's view, for a person. */
export function viewLines(view: View): string[] {
  const about = view.subject === undefined ? '' : `, about ${view.subject}`;
  return [
    `${view.session_id} is ${view.status} at seq ${view.seq} (${view.storyline} version ${view.version}${about})`,
    ...section(
      'Steps',
      view.steps.map((step) => [place(step), step.task ?? step.title].filter(Boolean).join(': ')),
    ),
    ...view.forks.flatMap((fork) =>
      section(
        `Fork ${place(fork)}: ${fork.completed} of ${fork.needed} completed`,
        fork.branches.map(({ status, branch }) => `${status.padEnd(9)}  ${branch}`),
      ),
    ),
    ...section(
      'Options',
      view.options.map(({ command, when, holds }) =>
        command.type === 'EnterBranch'
          ? `enter ${command.branch}`
          : `take "${command.exit}" from ${place(command)}${holds === false ? `, once ${when}` : ''}`,
      ),
    ),
    ...section(
      'Deadlines',
      (view.deadlines ?? []).map((deadline) => `${deadline.due_at}  "${deadline.exit}" from ${place(deadline)}`),
    ),
    ...section('Data', Object.keys(view.data).length === 0 ? [] : JSON.stringify(view.data, null, 2).split('\n')),
  ];
}
