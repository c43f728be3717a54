import { z } from 'zod';
import { bounded, boundedRecord } from './collections.js';
import { Data, Key, Name, optional, StorylineKey, Text } from './primitives.js';

const Expression = Text.min(1);

export const ExitSchema = z.strictObject({
  kind: optional(z.enum(['manual', 'ai', 'rule', 'timeout'])).describe(
    'Who takes it: a caller (manual, the default), a model (ai), or the engine (rule, timeout).',
  ),
  key: optional(Key).describe("The exit's name. Without it the label is the name, else to_node_key."),
  label: optional(Name),
  to_node_key: optional(Key).describe('Where it leads. An exit without it is recorded and stays on its node.'),
  ai_criteria: optional(Text).describe('When a model should take this exit.'),
  leaves_fork: optional(z.boolean()).describe('Closes the innermost fork without its join.'),
  when: optional(Expression).describe('CEL. The trigger of a rule, or a guard on any other exit.'),
  after: optional(Text).describe('For a timeout: an ISO 8601 duration such as P3D, from when the node was reached.'),
  set: optional(Data).describe("A JSON Merge Patch applied to the session's data when the exit is taken."),
  redo: optional(bounded(z.array(Key))).describe('On an exit back to a parallel node: the only branch keys to do again.'),
  roles: optional(bounded(z.array(Key))).describe('Only a caller with one of these roles can take it.'),
});

export const BranchSchema = z.strictObject({
  key: Key,
  label: optional(Text),
  to_node_key: optional(Key).describe("The branch's first node. The branch completes by an exit back to its fork."),
  when: optional(Expression).describe('CEL. Whether the branch is required.'),
  for_each: optional(Expression).describe('CEL giving a list or a map: one branch for each item.'),
  min_items: optional(z.int().min(0)).describe('With for_each: the fewest items allowed. The default is 1.'),
  auto_enter: optional(z.boolean()).describe('The engine enters the branch by itself.'),
});

export const NodeSchema = z.strictObject({
  node_key: Key,
  title: optional(Text),
  task: optional(Text).describe('What the agent has to do on this node.'),
  type: optional(z.enum(['step', 'parallel'])),
  flags: optional(
    z.strictObject({
      is_entry: optional(z.boolean()),
      is_terminal: optional(z.boolean()),
      is_abort: optional(z.boolean()).describe('On a terminal: the session ends as aborted.'),
    }),
  ),
  exits: optional(bounded(z.array(ExitSchema))).describe('On a parallel node, the first exit with a target is the join exit.'),
  parallel: optional(
    z.strictObject({
      branches: optional(bounded(z.array(BranchSchema))),
      needed: optional(z.number()).describe('Join at this many completed branches. The default is all of them.'),
    }),
  ),
  metadata: optional(Data).describe('Free for your own use; shown in the view.'),
});

export const GraphSchema = z.strictObject({
  nodes: bounded(z.array(NodeSchema)),
  protected_data: optional(Data.pipe(boundedRecord(Name, bounded(z.array(Key))))).describe(
    'Dotted data paths ("*" is any key or item), each with the list of roles that may change it.',
  ),
});

export const StorylineSchema = z.strictObject({
  $schema: optional(z.string()).describe('For editors. It is not stored.'),
  agent_name: Name.describe('The owner.'),
  key: StorylineKey,
  name: Text.min(1).max(1000),
  graph: GraphSchema,
});

export type ExitDefinition = z.output<typeof ExitSchema>;
export type BranchDefinition = z.output<typeof BranchSchema>;
export type NodeDefinition = z.output<typeof NodeSchema>;
export type Graph = z.output<typeof GraphSchema>;
export type GraphInput = z.input<typeof GraphSchema>;
export type Storyline = z.output<typeof StorylineSchema>;
export type StorylineInput = z.input<typeof StorylineSchema>;
