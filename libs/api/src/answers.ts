import { z } from 'zod';
import { InputError, Refusal, REFUSAL_CODES, ReportSchema, SessionEventSchema, ViewSchema } from '#engine';

export const AcceptedSchema = z.object({
  status: z.literal('accepted'),
  command_id: z.string(),
  session_id: z.string(),
  duplicate: z.boolean().describe('The command had been answered before, and this is that answer.'),
  events: z.array(SessionEventSchema),
  session: ViewSchema.optional().describe('Left out of a minimal answer.'),
});

const RefusalContextSchema = z.object({
  command_id: z.string().optional(),
  session_id: z.string().optional(),
  duplicate: z.boolean().optional(),
  session: ViewSchema.optional(),
  validation: ReportSchema.optional().describe('With storyline_invalid.'),
  errors: z.array(InputError).optional().describe('With invalid_request.'),
});

export const RefusedSchema = z.object({
  status: z.literal('refused'),
  code: z.enum(REFUSAL_CODES),
  detail: z.string(),
  ...RefusalContextSchema.shape,
});

export type Accepted = z.infer<typeof AcceptedSchema>;
export type RefusalContext = z.infer<typeof RefusalContextSchema>;
export type Refused = z.infer<typeof RefusedSchema>;

export function isRefusal(error: unknown): error is Refusal<RefusalContext> {
  return error instanceof Refusal;
}

/** A refusal as plain data, for transports that send it as a message. */
export function refused({ code, detail, context }: Refusal<RefusalContext>): Refused {
  return { status: 'refused', code, detail, duplicate: false, ...context };
}
