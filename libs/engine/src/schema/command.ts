import { z } from 'zod';
import { Address, Count, Data, Id, Key, Name, optional, SessionId, StorylineKey, Text } from './primitives.js';

const envelope = {
  session_id: SessionId,
  command_id: optional(Id).describe('Makes a retry safe: a command_id has one answer in its session.'),
  actor: optional(Name).describe('Who the caller says is acting. It is recorded as a claim and grants nothing.'),
  reason: optional(Text).describe('The grounds, kept for audits.'),
};

const branch = Address.describe('A branch address, such as "bank" or "bank/sponsor".');
const visit = optional(Count).describe("From the view's option. A command from an earlier visit is refused.");

export const StartSessionSchema = z.strictObject({
  type: z.literal('StartSession'),
  ...envelope,
  session_id: optional(SessionId).describe('Without it, one is derived from command_id, or else is random.'),
  storyline: StorylineKey,
  subject: optional(Name).describe('Who the session is about.'),
  data: optional(Data),
});

export const EnterBranchSchema = z.strictObject({ type: z.literal('EnterBranch'), ...envelope, branch, visit });

export const ReopenBranchSchema = z.strictObject({ type: z.literal('ReopenBranch'), ...envelope, branch, visit });

export const TakeExitSchema = z.strictObject({
  type: z.literal('TakeExit'),
  ...envelope,
  node: Key,
  exit: optional(Name).describe("The exit's name. Optional if just one can be taken."),
  branch: optional(Address).describe('Needed only when several branches stand on the node.'),
  visit,
  data: optional(Data).describe('A JSON Merge Patch, applied first and dropped if the command is refused.'),
});

export const SetDataSchema = z.strictObject({
  type: z.literal('SetData'),
  ...envelope,
  data: Data.describe("A JSON Merge Patch (RFC 7396) on the session's data: null removes a key."),
});

export const SubmitInputSchema = z.strictObject({
  type: z.literal('SubmitInput'),
  ...envelope,
  text: Text.min(1).describe("The person's message, for the judge of ai exits."),
  branch: optional(Address).describe('Limits the verdict to this branch and those inside it.'),
});

export const CancelSessionSchema = z.strictObject({ type: z.literal('CancelSession'), ...envelope });

export const CommandSchema = z.discriminatedUnion('type', [
  StartSessionSchema,
  EnterBranchSchema,
  TakeExitSchema,
  SetDataSchema,
  ReopenBranchSchema,
  SubmitInputSchema,
  CancelSessionSchema,
]);

export type CommandInput = z.input<typeof CommandSchema>;

interface Ids {
  session_id: string;
  command_id: string;
}

/** A caller's command, once it has both of its ids. */
export type CallerCommand = z.output<typeof CommandSchema> & Ids;

/** Takes a timeout exit that is due. */
export interface FireTimer extends Ids {
  type: 'FireTimer';
  branch: string | null;
  node: string;
  exit: string;
  visit: number;
}

/** What the judge chose: enter a branch and, with `exit`, take that exit of the node it then stands on. */
export interface Choice {
  branch: string | null;
  node: string;
  exit?: string;
  /** Copied from the candidate that was chosen. */
  visit: number;
  reason: string;
}

export interface Verdict {
  model: string;
  /** A failed verdict (no answer, or a malformed one) has no choices. */
  outcome: 'judged' | 'failed';
  reason: string;
  choices: Choice[];
}

/** Records the judge's verdict on the message received at seq `input`, and acts on it. */
export interface RecordVerdict extends Ids {
  type: 'RecordVerdict';
  input: number;
  verdict: Verdict;
}

export interface EraseSession extends Ids {
  type: 'EraseSession';
}

/** Only the runtime sends these. Their ids start with "#", which no caller's id can. */
export type InternalCommand = FireTimer | RecordVerdict | EraseSession;

export type Command = CallerCommand | InternalCommand;
export type CommandOf<Type extends Command['type']> = Extract<Command, { type: Type }>;
