import { quote, quoteAll } from '../wording.js';
import type { Findings } from './findings.js';
import type { GraphNode, Outline } from './outline.js';

function checkEntry({ nodes, entries }: Outline, findings: Findings): void {
  const [first, ...others] = entries;
  if (!first) {
    const likely = nodes.find((node) => node.incoming.length === 0 && node.role !== 'terminal') ?? nodes[0];
    findings.error({
      code: 'entry_missing',
      path: 'nodes',
      message: 'No node is the entry, so a session has nowhere to start.',
      hint: likely
        ? `Set "is_entry": true in the "flags" of the node where a session starts, such as ${quote(likely.key)}.`
        : 'Add a node with "flags": {"is_entry": true}, and a way from it to one with "flags": {"is_terminal": true}.',
    });
    return;
  }
  for (const node of others.filter(({ key }) => key !== first.key)) {
    findings.error({
      code: 'multiple_entries',
      node,
      path: `${node.path}.flags.is_entry`,
      message: `${quoteAll([first.key, node.key])} are both entries, but a session starts on one node.`,
      hint: `Remove "is_entry" from ${quote(node.key)}, or from ${quote(first.key)} if a session starts on ${quote(node.key)}. To do several things at once, make them branches of a parallel node.`,
    });
  }
}

function checkFields(node: GraphNode, findings: Findings): void {
  const { type, flags, parallel } = node.definition;
  const name = quote(node.key);
  const invalid = (field: string, message: string, hint: string): void =>
    findings.error({ code: 'invalid_node', node, path: `${node.path}.${field}`, message, hint });

  if (parallel && type !== 'parallel') {
    invalid(
      'parallel',
      `${name} has "parallel" but is a step, so it would never open a fork.`,
      node.role === 'parallel' ? `Set "type": "parallel" on ${name}.` : `Remove "parallel" from ${name}.`,
    );
  }
  if (flags?.is_abort && !flags.is_terminal) {
    invalid(
      'flags.is_abort',
      `${name} has "is_abort" but is not a terminal.`,
      node.role === 'terminal'
        ? `Set "is_terminal": true in the "flags" of ${name}.`
        : `Remove "is_abort" from ${name}, and set it on the terminal where the session ends.`,
    );
  }
  if (flags?.is_terminal && (type === 'parallel' || node.role === 'parallel')) {
    invalid(
      'flags.is_terminal',
      `${name} is both parallel and a terminal, so the session would end before any branch ran.`,
      node.role === 'parallel'
        ? `Remove "is_terminal" from ${name}, and let its join exit lead to a terminal.`
        : `Remove "type" from ${name}.`,
    );
  }
  if (node.role === 'terminal' && node.exits.length > 0) {
    findings.error({
      code: 'terminal_has_exits',
      node,
      path: `${node.path}.exits`,
      message: `${name} is a terminal, so the session ends there and its exits can never be taken.`,
      hint: `Remove the "exits" of ${name}, or remove its "is_terminal" if the session goes on.`,
    });
  }
}

export function checkNodes(outline: Outline, findings: Findings): void {
  checkEntry(outline, findings);
  for (const node of outline.nodes) {
    const first = outline.byKey.get(node.key);
    if (first && first !== node) {
      findings.error({
        code: 'duplicate_node_key',
        node,
        path: `${node.path}.node_key`,
        message: `${node.path} has the same key as ${first.path}: ${quote(node.key)}.`,
        hint: `Give ${node.path} another "node_key" and update the exits that mean it, or remove it if it is a copy.`,
      });
    }
    checkFields(node, findings);
  }
}
