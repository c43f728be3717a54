import { z } from 'zod';
import { REFUSAL_CODES } from '#engine';
import { RefusedSchema } from './answers.js';
import { EventQuerySchema } from './queries.js';

export const ProblemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    ...RefusedSchema.shape,
    status: z.int(),
    code: z.enum([...REFUSAL_CODES, 'unavailable', 'overloaded', 'internal']),
  })
  .describe('An RFC 9457 problem document.');

export const StreamQuerySchema = EventQuerySchema.pick({ after: true });

export const StatusSchema = z.object({
  lag_ms: z.number().describe('The age of the oldest command that lists do not show yet.'),
  name: z.string().nullable().describe("The name of the caller's key; null while there are no keys."),
  roles: z.array(z.string()),
  agent_name: z.string().optional(),
  keys: z.boolean().describe('Whether calls need an API key.'),
  judge: z.boolean().describe('Whether this process is configured with a judge for SubmitInput.'),
});

export const ReadinessSchema = z.object({
  ready: z.boolean(),
  checks: z.record(z.string(), z.string()).describe('For each part, "ok" or why it is not ready.'),
});

export type Problem = z.infer<typeof ProblemSchema>;
export type Status = z.infer<typeof StatusSchema>;
export type Readiness = z.infer<typeof ReadinessSchema>;
