import { z } from 'zod';

export const FindingSchema = z.object({
  code: z.string(),
  message: z.string(),
  path: z.string().describe('Where in the graph, such as nodes[2].exits[0].to_node_key.'),
  node_key: z.string().optional(),
  hint: z.string().describe('The fix.'),
  trace: z.array(z.string()).optional().describe('The shortest chain of node keys that shows the fault.'),
});

export const ReportSchema = z.object({
  valid: z.boolean(),
  errors: z.array(FindingSchema),
  warnings: z.array(FindingSchema),
  joins: z.array(z.object({ node: z.string(), to: z.string().nullable() })),
});

export type Finding = z.infer<typeof FindingSchema>;
export type Report = z.infer<typeof ReportSchema>;
