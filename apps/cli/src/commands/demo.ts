import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRefusal, type Storylines } from '#api';
import { createClient } from '#client';
import { CommandModule } from '#command';
import type { CommandInput, SessionEvent, View } from '#engine';
import { ProjectorModule } from '#projector';
import { readConfig, startService } from '#service';
import { publishExamples } from '../examples.js';
import { printLines } from '../print.js';

const session_id = 'demo';
const enter = (branch: string): CommandInput => ({ type: 'EnterBranch', session_id, branch });
const take = (node: string, exit: string): CommandInput => ({ type: 'TakeExit', session_id, node, exit });

const STORY: [string, CommandInput][] = [
  [
    'An applicant asks for a visa. It takes three documents.',
    { type: 'StartSession', session_id, storyline: 'visa-docs' },
  ],
  ['The applicant begins with the passport.', enter('passport')],
  ['It expires too soon, so it has to be renewed.', take('p1', 'passport expiring')],
  ['Meanwhile the bank statement is handed in.', enter('bank')],
  ['The statement is in order.', take('b1', 'bank ok')],
  ['The applicant goes on to the invitation letter.', enter('invite')],
  ['So is the letter.', take('i1', 'invite ok')],
  ['The agent tries to submit without the passport.', take('collect', 'all documents cleared')],
  ['The new passport arrives, and is checked again.', take('renew', 'passport renewed')],
  ['It passes. That was the last branch, so the engine joins.', take('p1', 'passport ok')],
];

function commandText({ type, session_id, ...fields }: CommandInput): string {
  return `${type} ${Object.values(fields).map(String).join(': ')}`;
}

function eventText({ type, data }: SessionEvent): string {
  if ('to' in data) return `${type} ${data.node} → ${data.to}`;
  if ('branch' in data && data.branch) return `${type} ${data.branch}`;
  return 'node' in data ? `${type} ${data.node}` : type;
}

function standing({ forks: [fork], steps: [step], status }: View): string {
  if (!fork) return `${status}. ${step?.task}`;
  return fork.branches.map(({ branch, status }) => `${branch} ${status}`).join(', ');
}

async function outcomeLines(storylines: Storylines, command: CommandInput): Promise<string[]> {
  try {
    const { events, session } = await storylines.send(command);
    return [`events   ${events.map(eventText).join(', ')}`, `now      ${standing(session)}`];
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return [`REFUSED  ${error.code}: ${error.detail}`];
  }
}

async function tell(storylines: Storylines): Promise<void> {
  await publishExamples(storylines);
  for (const [index, [sentence, command]] of STORY.entries()) {
    const lines = [`send     ${commandText(command)}`, ...(await outcomeLines(storylines, command))];
    printLines(
      `${String(index + 1).padStart(2)}. ${sentence}`,
      lines.map((line) => `    ${line}`),
      '',
    );
  }
  const { events } = await storylines.getEvents(session_id);
  const count = (type: string): number => events.filter((event) => event.type === type).length;
  printLines(
    `The history holds ${events.length} events, with ${count('JoinFired')} join and ${count('CommandRefused')} refusal.`,
    'For a service of your own, run: npx --no storylines serve --examples',
  );
}

/** `storylines demo`. It takes nothing from the environment, so it cannot touch a real store or broker. */
export async function run(): Promise<number> {
  const data = await mkdtemp(join(tmpdir(), 'storylines-demo-'));
  try {
    const config = readConfig({ data, port: '0' }, { LOG_LEVEL: 'warn' });
    const running = await startService(config, [CommandModule, ProjectorModule]);
    printLines(`A temporary service is listening on ${running.url}. Each step is one POST /v1/commands.`, '');
    await tell(createClient({ url: running.url })).finally(() => running.close());
  } finally {
    await rm(data, { recursive: true, force: true });
  }
  return 0;
}
