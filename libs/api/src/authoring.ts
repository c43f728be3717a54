import { z } from 'zod';
import { Count, GraphSchema, optional, ReportSchema, stated, StorylineKey } from '#engine';

const VersionStatus = z.enum(['draft', 'published']).describe('Published once it has ever been published.');

export const SavedStorylineSchema = z.object({
  key: z.string(),
  version: z.int(),
  status: VersionStatus,
  created: z.boolean().describe('Whether this call saved a new version.'),
  validation: ReportSchema,
});

export const ValidationRequestSchema = z
  .strictObject({ graph: optional(GraphSchema), key: optional(StorylineKey), version: optional(Count) })
  .refine(
    ({ graph, key, version }) => (graph ? key === undefined && version === undefined : key !== undefined),
    stated('must have either a graph, or the key of a saved storyline with an optional version', {
      oneOf: [
        {
          required: ['graph'],
          properties: { graph: { type: 'object' }, key: { type: 'null' }, version: { type: 'null' } },
        },
        { required: ['key'], properties: { graph: { type: 'null' }, key: { type: 'string' } } },
      ],
    }),
  );

export const VersionChoiceSchema = z.strictObject({
  version: optional(Count).describe('The default is the latest version.'),
});

export const StorylineSummarySchema = z.object({
  key: z.string(),
  name: z.string(),
  agent_name: z.string(),
  latest_version: z.int(),
  published_version: z.int().nullable().describe('The version that new sessions get.'),
});

export const StorylineListSchema = z.object({ storylines: z.array(StorylineSummarySchema) });

export const StorylineDetailSchema = StorylineSummarySchema.extend({
  version: z.int().describe('The version that `graph` belongs to.'),
  status: VersionStatus,
  graph: GraphSchema,
  versions: z.array(
    z.object({
      version: z.int(),
      name: z.string(),
      status: VersionStatus,
      valid: z.boolean(),
      graph_hash: z.string(),
      created_at: z.string(),
    }),
  ),
});

export type SavedStoryline = z.infer<typeof SavedStorylineSchema>;
export type ValidationRequest = z.input<typeof ValidationRequestSchema>;
export type VersionChoice = z.input<typeof VersionChoiceSchema>;
export type StorylineSummary = z.infer<typeof StorylineSummarySchema>;
export type StorylineList = z.infer<typeof StorylineListSchema>;
export type StorylineDetail = z.infer<typeof StorylineDetailSchema>;
