import { z } from 'zod';
import type { Json } from '../json.js';
import { Data } from './primitives.js';

export const SessionStatusSchema = z.enum(['active', 'completed', 'aborted', 'cancelled', 'erased']);
export const BranchStatusSchema = z.enum(['pending', 'active', 'completed', 'cancelled']);

const position = z.string().nullable().describe("A branch's address; null at the top level.");
const item = (z.unknown() as z.ZodType<Json>).optional().describe('In a for_each branch: its item.');

const stay = {
  branch: position,
  node: z.string(),
  title: z.string().optional(),
  task: z.string().optional(),
  visit: z.int().optional(),
  metadata: Data.optional(),
};

const StepSchema = z.object({
  ...stay,
  item,
  held_by: z
    .object({ exit: z.string(), when: z.string(), error: z.string() })
    .optional()
    .describe('A rule that cannot be evaluated yet, and so holds back the rules after it.'),
});

const ForkSchema = z.object({
  ...stay,
  needed: z.int(),
  completed: z.int(),
  branches: z.array(
    z.object({ branch: z.string(), label: z.string(), status: BranchStatusSchema }),
  ),
});

const OptionSchema = z.object({
  label: z.string(),
  kind: z.enum(['manual', 'ai']).optional().describe('For an exit.'),
  ai_criteria: z.string().optional(),
  when: z.string().optional(),
  holds: z.boolean().optional().describe('Whether the guard is true now.'),
  roles: z.array(z.string()).optional(),
  command: z.union([
    z.object({ type: z.literal('EnterBranch'), branch: z.string(), visit: z.int() }),
    z.object({
      type: z.literal('TakeExit'),
      branch: z.string().optional(),
      node: z.string(),
      exit: z.string(),
      visit: z.int(),
    }),
  ]),
});

const DeadlineSchema = z.object({
  branch: position,
  node: z.string(),
  exit: z.string(),
  to: z.string().nullable().describe('Null for a reminder.'),
  due_at: z.string(),
});

export const ViewSchema = z.object({
  session_id: z.string(),
  storyline: z.string(),
  version: z.int(),
  status: SessionStatusSchema,
  seq: z.int(),
  subject: z.string().optional(),
  data: Data,
  steps: z.array(StepSchema).describe('The tasks now.'),
  forks: z.array(ForkSchema).describe('The open forks, outer first.'),
  options: z.array(OptionSchema).describe('What can be done now. Add session_id to a command and send it.'),
  deadlines: z.array(DeadlineSchema).optional().describe('Timeouts that are still to fire, soonest first.'),
});

export type SessionStatus = z.infer<typeof SessionStatusSchema>;
export type BranchStatus = z.infer<typeof BranchStatusSchema>;
export type View = z.infer<typeof ViewSchema>;
export type StepView = z.infer<typeof StepSchema>;
export type ForkView = z.infer<typeof ForkSchema>;
export type Option = z.infer<typeof OptionSchema>;
