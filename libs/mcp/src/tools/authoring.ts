import { z } from 'zod';
import {
  SavedStorylineSchema,
  StorylineDetailSchema,
  StorylineListSchema,
  ValidationRequestSchema,
  VersionChoiceSchema,
} from '#api';
import { Data, optional, ReportSchema, StorylineKey, StorylineSchema } from '#engine';
import { EXAMPLE_GRAPH, GUIDE } from '../guide.js';
import { reportText, savedText } from '../text/report.js';
import { ADDS, READS, type Tool, tool } from './tool.js';

const VersionOfStoryline = z.strictObject({ key: StorylineKey, ...VersionChoiceSchema.shape });

export const AUTHORING_TOOLS: Tool[] = [
  tool({
    name: 'create_storyline',
    title: 'Create a storyline',
    description: `Saves a storyline as a draft and validates it. Changed content under the same key is the next version.
A graph is nodes joined by exits. A "parallel" node opens its branches, which are done in any order. A branch completes by an exit back to that parallel node. After the last one the engine takes the parallel node's first exit, the join. Never point a branch at the join's target.
Example graph: ${JSON.stringify(EXAMPLE_GRAPH)}
For rules, deadlines, roles and per-item branches, read the resource ${GUIDE.uri}.`,
    permission: 'write_storylines',
    annotations: { ...ADDS, idempotentHint: true },
    input: StorylineSchema,
    output: SavedStorylineSchema,
    run: (storyline, { storylines }) => storylines.createStoryline(storyline),
    text: savedText,
  }),
  tool({
    name: 'validate_storyline',
    title: 'Validate a storyline',
    description: 'Checks a saved storyline (key) or an unsaved graph, and gives every fault with its fix.',
    permission: 'write_storylines',
    annotations: READS,
    // The graph's schema is the largest part of the tool list, so it is listed once. `validate` checks the graph.
    input: z.strictObject({
      ...ValidationRequestSchema.shape,
      graph: optional(Data).describe('A graph as for create_storyline, in place of key.'),
    }),
    output: ReportSchema,
    // The arguments that were meant for create_storyline.
    tidy: (args) => ('agent_name' in args && 'graph' in args ? { graph: args.graph } : args),
    run: (request, { storylines }) => storylines.validate(request as z.input<typeof ValidationRequestSchema>),
    text: reportText,
  }),
  tool({
    name: 'publish_storyline',
    title: 'Publish a storyline',
    description:
      'Makes a version with no errors the one that new sessions get. Running sessions keep theirs. Publish an older version to roll back.',
    permission: 'write_storylines',
    annotations: { ...ADDS, idempotentHint: true },
    input: VersionOfStoryline,
    output: SavedStorylineSchema,
    run: ({ key, version }, { storylines }) => storylines.publish(key, { version }),
    text: savedText,
  }),
  tool({
    name: 'list_storylines',
    title: 'List storylines',
    description: 'Lists the storylines with their latest and published versions.',
    permission: 'read_storylines',
    annotations: READS,
    input: z.strictObject({}),
    output: StorylineListSchema,
    run: (_, { storylines }) => storylines.listStorylines(),
  }),
  tool({
    name: 'get_storyline',
    title: 'Get a storyline',
    description: "Gives one version's graph, and the list of versions.",
    permission: 'read_storylines',
    annotations: READS,
    input: VersionOfStoryline,
    output: StorylineDetailSchema,
    run: ({ key, version }, { storylines }) => storylines.getStoryline(key, { version }),
  }),
];
