import type { GraphInput } from '#engine';

export const EXAMPLE_GRAPH: GraphInput = {
  nodes: [
    {
      node_key: 'collect',
      type: 'parallel',
      flags: { is_entry: true },
      parallel: {
        branches: [
          { key: 'id', to_node_key: 'check_id' },
          { key: 'pay', to_node_key: 'take_fee' },
        ],
      },
      exits: [{ to_node_key: 'done' }],
    },
    {
      node_key: 'check_id',
      task: 'Ask for an ID.',
      exits: [{ kind: 'ai', label: 'id ok', ai_criteria: 'An unexpired ID is shown.', to_node_key: 'collect' }],
    },
    { node_key: 'take_fee', task: 'Take the fee.', exits: [{ label: 'paid', to_node_key: 'collect' }] },
    { node_key: 'done', task: 'Confirm.', flags: { is_terminal: true } },
  ],
};

const TEXT = `# Writing a storyline

A storyline is a graph of nodes. A session starts on the node with flags.is_entry, follows exits, and ends on a node with flags.is_terminal (as aborted, if it also has flags.is_abort). A node's task tells the agent what to do there.

1. create_storyline saves a draft and reports every fault with its fix.
2. Fix them and create it again under the same key.
3. publish_storyline, then start_session to try it.

## Forks and joins

${JSON.stringify(EXAMPLE_GRAPH)}

- A node of type "parallel" offers its branches. They are done in any order, several at once.
- A branch completes only by an exit back to its own parallel node. It may pass any number of steps first, and other parallel nodes.
- The parallel node's first exit with a to_node_key is the join exit. The engine takes it after the last branch; nobody else can.
- An exit with no to_node_key is recorded and stays on its node. Use it for "I'll send it later".
- To leave without the join (withdraw, escalate), mark a later exit of the parallel node, or an exit inside a branch, with leaves_fork: true.
- A terminal inside a branch aborts the whole session. One that several scopes share needs is_abort.

| Fault | Fix |
|---|---|
| parallel_no_branches | List the branches under parallel.branches. |
| branch_target_missing | Give the branch a to_node_key that is the node_key of a node. |
| join_exit_missing | Give the parallel node an exit to the node that follows the join. |
| branch_never_returns, join_bypassed | Point the branch's last exit at the parallel node, not at what follows it. |

## Exits

An exit's name is its key, else its label, else its to_node_key. Names are unique on a node.

| kind | Taken by | Needs |
|---|---|---|
| manual (the default) | a caller | |
| ai | the agent, or the built-in judge | ai_criteria: every fact that must be shown, with its numbers |
| rule | the engine, once it is true | when, to_node_key |
| timeout | the engine, once for each visit | after, such as "P3D". With no to_node_key it is a reminder |

On a manual or ai exit, when is a guard. set merges values into the session's data as the exit is taken.

## Data and expressions

when and for_each are CEL over data, now, and item and key in a for_each branch. Missing data is an error, which never opens a guard or skips a branch; test for it with has(data.x).

| To get | Write |
|---|---|
| A branch only sometimes | on the branch: "when": "data.purpose == 'business'" |
| A branch for each traveller | on the branch: "for_each": "data.travellers" (a map, or a list of strings or of objects with an id). Its address is passport[anna] |
| Any two of three | in parallel: "needed": 2 |
| A branch that starts by itself | on the branch: "auto_enter": true |
| Six more months of validity | on the exit: "when": "data.expires >= now + duration('P6M')" |
| Expiry after two weeks | a later exit of the parallel node: {"kind":"timeout","after":"P14D","to_node_key":"expired"} |
| One document again, after the join | an exit back to the parallel node with "redo": ["passport"] |
| A sign-off that the agent cannot give | on the exit: "roles": ["officer"] |
| A value that the agent cannot supply | on the graph: "protected_data": {"checks.approved": ["officer"]} |

Roles come from an API key or from the operator. Nobody gets one by claiming it.
`;

export const GUIDE = {
  uri: 'storylines://guide',
  name: 'authoring-guide',
  title: 'Writing a storyline',
  description: 'The graph format: forks and joins, exits, rules, deadlines and roles.',
  mimeType: 'text/markdown',
  text: TEXT,
};
