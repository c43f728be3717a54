import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { times } from '../harness/numbers.js';

const [visaCase] = JSON.parse(readFileSync(new URL('../../test/cases/core.json', import.meta.url), 'utf8'));

export const storylineOf = (key, graph) => ({ agent_name: 'bench', key, name: key, graph });

export const VISA = storylineOf('visa', visaCase.graph);

export async function publish(storylines, storyline) {
  await storylines.createStoryline(storyline);
  await storylines.publish(storyline.key);
}

/** Turns a session's steps into commands, for a storyline that starts on a fork whose branches have one step each. */
export function commandsFor({ key, graph: { nodes } }) {
  const exits = new Map(nodes.map(({ node_key, exits }) => [node_key, exits?.[0]?.label]));
  const firstNodes = new Map(nodes[0].parallel.branches.map((branch) => [branch.key, branch.to_node_key]));
  return (session_id, { action, branch }) => {
    const command_id = randomUUID();
    if (action === 'start') return { type: 'StartSession', session_id, command_id, storyline: key };
    if (action === 'enter') return { type: 'EnterBranch', session_id, command_id, branch };
    const node = firstNodes.get(branch);
    return { type: 'TakeExit', session_id, command_id, node, exit: exits.get(node) };
  };
}

export const visaCommand = commandsFor(VISA);

const END = { node_key: 'end', title: 'End', flags: { is_terminal: true } };

export const stepTo = (node_key, to_node_key, exit) => ({
  node_key,
  title: node_key,
  exits: [{ label: 'done', to_node_key, ...exit }],
});

export const forkTo = (node_key, to_node_key, branches) => ({
  ...stepTo(node_key, to_node_key),
  type: 'parallel',
  parallel: { branches },
});

/** A graph that starts on its first node. */
export const graphOf = (first, ...others) => ({ nodes: [{ ...first, flags: { is_entry: true } }, ...others, END] });

/** A fork node, and one step for each of its branches. */
export function forkNodes(node_key, to_node_key, keys) {
  const branches = keys.map((key) => ({ key, label: key, to_node_key: `${node_key}.${key}` }));
  return [forkTo(node_key, to_node_key, branches), ...branches.map((branch) => stepTo(branch.to_node_key, node_key))];
}

export const branchKeys = (width) => times(width, (index) => `b${index}`);

export const wideFork = (width) =>
  storylineOf(`fork-${width}`, graphOf(...forkNodes('fork', 'end', branchKeys(width))));
