import type { Accepted } from '#api';
import { type ForkView, type Option, quoteAll, type SessionEvent, type StepView, type View } from '#engine';
import { eventName } from './events.js';
import { section, shortJson } from './lines.js';

const MOST_EVENTS = 12;

function taskLine({ branch, node, title, task, item, held_by }: StepView): string {
  const parts = [`${branch === null ? '' : `[${branch}] `}${title ?? node}${task === undefined ? '' : `: ${task}`}`];
  if (item !== undefined) parts.push(`Item: ${shortJson(item)}`);
  if (held_by) parts.push(`Waits for data: ${held_by.error}`);
  return parts.join(' | ');
}

function joinLine({ node, needed, completed, branches }: ForkView): string {
  const open = branches.filter(({ status }) => status === 'pending' || status === 'active').map(({ branch }) => branch);
  const missing = needed - completed;
  return `${node}: ${completed} of ${needed} done; waits for ${missing < open.length ? `any ${missing} of ` : ''}${quoteAll(open)}`;
}

function optionLine({ label, ai_criteria, when, holds, roles, command: { type, ...args } }: Option): string {
  const parts = [`${label}: ${type === 'EnterBranch' ? 'enter_branch' : 'take_exit'} ${JSON.stringify(args)}`];
  if (ai_criteria !== undefined) parts.push(`Only if: ${ai_criteria}`);
  if (when !== undefined) parts.push(`Guard, ${holds ? 'true' : 'not true'} now: ${when}`);
  if (roles) parts.push(`Needs one of the roles ${quoteAll(roles)}`);
  return parts.join(' | ');
}

export function sessionText(view: View): string {
  const { session_id, storyline, status, steps, forks, options, deadlines = [], data } = view;
  const tasks = [...forks.filter(({ task }) => task !== undefined), ...steps];
  const optionsOf = (type: Option['command']['type']): Option[] =>
    options.filter(({ command }) => command.type === type);
  return [
    `Session ${session_id} of ${storyline} is ${status}.`,
    // A cancelled session still stands on a node, whose task is no longer to be done.
    ...(status === 'cancelled' ? [] : section(status === 'active' ? 'Tasks now:' : 'Last task:', tasks, taskLine)),
    ...section('Joins:', forks, joinLine),
    ...section('Exits you can take:', optionsOf('TakeExit'), optionLine),
    ...section('Branches you can enter:', optionsOf('EnterBranch'), optionLine),
    ...section('Deadlines:', deadlines, ({ due_at, branch, node, exit }) => `${due_at}: ${exit} (${branch ?? node})`),
    ...(Object.keys(data).length > 0 ? [`Data: ${shortJson(data)}`] : []),
  ].join('\n');
}

function verdictLines(events: SessionEvent[]): string[] {
  const verdict = events.find((event) => event.type === 'InputJudged');
  if (!verdict) return events[0]?.type === 'InputReceived' ? ['The session ended before this message was judged.'] : [];
  const refused = verdict.data.choices.filter((choice) => choice.refused);
  return [
    `Verdict: ${verdict.data.verdict}. ${shortJson(verdict.data.reason)}`,
    ...section('Not acted on:', refused, ({ branch, node, refused }) => `${branch ?? node}: ${refused}`),
  ];
}

export function acceptedText({ duplicate, events, session }: Accepted & { session: View }): string {
  const names = events.slice(0, MOST_EVENTS).map(eventName);
  if (events.length > MOST_EVENTS) names.push(`and ${events.length - MOST_EVENTS} more`);
  const heading = `${duplicate ? 'Already done under this command_id' : 'Done'}: ${names.join(', ') || 'no change'}.`;
  return [heading, ...verdictLines(events), sessionText(session)].join('\n');
}
