import { z } from 'zod';
import type { Json } from '../json.js';
import { REFUSAL_CODES } from '../refusal.js';
import { Data } from './primitives.js';

const node = z.string();
const branch = z.string().describe("The branch's address.");
const position = z.string().nullable().describe('The address of the branch it happened in; null at the top level.');
const visit = z.int();

/** Each event type with its `data`. Released members keep their meaning; new ones are optional. */
export const EVENT_DATA = {
  SessionStarted: z.object({
    storyline: z.string(),
    version: z.int(),
    graph_hash: z.string(),
    agent_name: z.string(),
    node,
    subject: z.string().optional(),
    data: Data.optional(),
  }),
  ForkOpened: z.object({
    node,
    branch: position,
    branches: z.array(z.string()),
    needed: z.int(),
    quorum: z.literal(true).optional().describe('The author set `needed`, so it stays as branches come and go.'),
    completed: z.array(z.string()).optional().describe('After a redo: the branches that start complete.'),
  }),
  BranchEntered: z.object({ branch, node, visit, item: (z.unknown() as z.ZodType<Json>).optional() }),
  BranchCompleted: z.object({ branch }),
  BranchCancelled: z.object({ branch }),
  BranchReopened: z.object({ branch, reason: z.string().optional() }),
  BranchAdded: z.object({ branch, index: z.int().describe("Its place among the fork's branches.") }),
  BranchRemoved: z.object({ branch }),
  ExitTaken: z.object({
    node,
    exit: z.string(),
    to: z.string().nullable(),
    branch: position,
    reason: z.string().nullable(),
    kind: z.enum(['ai', 'rule', 'timeout']).optional().describe('Absent for a manual exit.'),
    left_fork: z.string().optional().describe('The parallel node whose fork this exit closed.'),
  }),
  JoinFired: z.object({ node, to: z.string(), branch: position }),
  SessionCompleted: z.object({ node }),
  SessionAborted: z.object({ node }),
  SessionCancelled: z.object({ reason: z.string().optional() }),
  DataChanged: z.object({ patch: Data }),
  CommandRefused: z.object({
    command: z.string().describe("The command's type."),
    code: z.enum(REFUSAL_CODES),
    detail: z.string(),
    node: node.optional(),
    exit: z.string().optional(),
    branch: position.optional(),
  }),
  InputReceived: z.object({ text: z.string(), branch: branch.optional() }),
  InputJudged: z.object({
    input: z.int().describe('The seq of the InputReceived.'),
    model: z.string(),
    verdict: z.enum(['moved', 'stayed', 'failed']),
    reason: z.string(),
    choices: z.array(
      z.object({
        branch: position,
        node,
        exit: z.string().optional(),
        reason: z.string(),
        refused: z.enum(REFUSAL_CODES).optional().describe('Why the engine did not act on this choice.'),
      }),
    ),
  }),
  SessionErased: z.object({
    last_seq: z.int(),
    last_hash: z.string(),
    storyline: z.string(),
    version: z.int(),
    agent_name: z.string(),
  }),
};

export type EventType = keyof typeof EVENT_DATA;
export type EventData<Type extends EventType> = z.infer<(typeof EVENT_DATA)[Type]>;

/** An event as the engine decides it. Its record adds the seq, time, actor and hash. */
export type EngineEvent = { [Type in EventType]: { type: Type; data: EventData<Type> } }[EventType];

const EnvelopeSchema = z.object({
  session_id: z.string(),
  seq: z.int(),
  at: z.string(),
  command_id: z.string(),
  storyline: z.string().optional(),
  actor: z.string().nullable().describe("The API key's name or the engine's; without either, the caller's claim."),
  actor_verified: z.literal(true).optional().describe('Present when `actor` is more than a claim.'),
  claimed_actor: z.string().optional().describe("The caller's own `actor`, when `actor` is verified."),
  traceparent: z.string().optional(),
  hash: z.string(),
});

export type SessionEvent = z.infer<typeof EnvelopeSchema> & EngineEvent;

export const SessionEventSchema = z.union(
  Object.entries(EVENT_DATA).map(([type, data]) => EnvelopeSchema.extend({ type: z.literal(type), data })),
) as unknown as z.ZodType<SessionEvent>;
