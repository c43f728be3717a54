import { z } from 'zod';
import { Count, Name, optional, SessionId, stated, Time } from '#engine';

export const MomentSchema = z
  .strictObject({ seq: optional(Count), at: optional(Time) })
  .refine(({ seq, at }) => seq === undefined || at === undefined, 'must have seq or at, not both');

export const TimelineSchema = z.object({
  session_id: z.string(),
  entries: z.array(
    z.object({
      seq: z.int(),
      at: z.string(),
      type: z.string(),
      actor: z.string().nullable(),
      actor_verified: z.literal(true).optional(),
      claimed_actor: z.string().optional(),
      summary: z.string().describe('What happened, as a sentence.'),
      reason: z.string().optional(),
    }),
  ),
  branches: z
    .array(
      z.object({
        branch: z.string(),
        entered_at: z.string(),
        ended_at: z.string().nullable(),
        outcome: z.enum(['active', 'completed', 'cancelled', 'removed']),
        duration_ms: z.number().nullable(),
        ended_by: z.string().nullable(),
      }),
    )
    .describe('One entry for each time that a branch was entered.'),
});

export const VerifyQuerySchema = z.strictObject({
  expect: optional(
    z.string().regex(/^[1-9]\d{0,14}:[0-9a-f]{64}$/, 'must be SEQ:HASH, from an earlier answer'),
  ).describe('A receipt, SEQ:HASH, that the history must still hold.'),
});

export const VerificationSchema = z.object({
  session_id: z.string(),
  ok: z.boolean(),
  seq: z.int(),
  hash: z.string(),
  erased: z.literal(true).optional(),
  problems: z.array(z.object({ code: z.string(), seq: z.int().nullable(), message: z.string() })),
});

export const ExportQuerySchema = z.strictObject({
  format: optional(z.enum(['jsonl', 'csv'])).describe('jsonl, the default, is a bundle that can be verified alone.'),
});

export const ErasureRequestSchema = z.strictObject({ session_id: optional(SessionId), subject: optional(Name) }).refine(
  ({ session_id, subject }) => (session_id === undefined) !== (subject === undefined),
  stated('must have either a session_id or a subject', {
    oneOf: ['session_id', 'subject'].map((name) => ({ required: [name], properties: { [name]: { type: 'string' } } })),
  }),
);

export const ErasureSchema = z.object({ erased: z.array(z.string()).describe('Session ids.') });

export const RebuiltSchema = z.object({ records: z.int(), events: z.int() });

export type Moment = z.input<typeof MomentSchema>;
export type Timeline = z.infer<typeof TimelineSchema>;
export type VerifyQuery = z.input<typeof VerifyQuerySchema>;
export type Verification = z.infer<typeof VerificationSchema>;
export type ExportQuery = z.input<typeof ExportQuerySchema>;
export type ErasureRequest = z.input<typeof ErasureRequestSchema>;
export type Erasure = z.infer<typeof ErasureSchema>;
export type Rebuilt = z.infer<typeof RebuiltSchema>;
