import { readFileSync } from 'node:fs';
import { expect } from '@jest/globals';

interface Case {
  name: string;
  graph: any;
  steps: { send: any; events?: string[]; refused?: string; duplicate?: boolean }[];
  status: string;
}

const load = (file: string) => JSON.parse(readFileSync(new URL(`../cases/${file}.json`, import.meta.url), 'utf8'));

export const CASES: Case[] = [...load('core'), ...load('rich')];

export const VALIDATION_CASES: { name: string; graph: any; valid: boolean; error?: string; warning?: string }[] =
  load('validation');

/** The three-document visa graph: branches passport (p1), bank (b1) and invite (i1), joining at `submit`. */
export const VISA_GRAPH = CASES[0]!.graph;

/** An event as the cases write it: its type, and the branch or node that it is about. */
export function brief({ type, data }: { type: string; data: any }) {
  if (type === 'SessionStarted') return type;
  const about = type.startsWith('Branch') ? data.branch : data.node;
  return about === undefined ? type : `${type} ${about}`;
}

/** An answer from any transport: `events` if the command was accepted, `code` if it was refused. */
interface Outcome {
  events?: { type: string; data: any }[];
  code?: string;
  duplicate?: boolean;
}

/** Sends a case's commands to one session of a published storyline, and checks every answer and the final status. */
export async function runCase(
  { steps, status }: Case,
  target: {
    storyline: string;
    sessionId: string;
    send(command: any): Promise<Outcome>;
    status(): Promise<string>;
  },
) {
  for (const step of steps) {
    const storyline = step.send.type === 'StartSession' ? { storyline: target.storyline } : {};
    const outcome = await target.send({ ...step.send, session_id: target.sessionId, ...storyline });
    const got = outcome.code ? { refused: outcome.code } : { events: outcome.events?.map(brief) };
    expect({ send: step.send, ...got, duplicate: outcome.duplicate ?? false }).toEqual({ duplicate: false, ...step });
  }
  expect(await target.status()).toBe(status);
}
