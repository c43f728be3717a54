// Storylines that grow in one direction each.
import { times } from '../harness/numbers.js';
import { VISA_BRANCHES } from '../harness/workload.js';
import { forkNodes, forkTo, graphOf, stepTo, storylineOf } from '../ours/graphs.js';

const nextOf = (prefix, index, count) => (index + 1 < count ? `${prefix}${index + 1}` : 'end');

/** Forks in a row, with up to this many nodes. */
export function forksInARow(nodes) {
  const forks = Math.max(1, Math.floor((nodes - 1) / 4));
  return graphOf(...times(forks, (index) => forkNodes(`f${index}`, nextOf('f', index, forks), ['a', 'b', 'c'])).flat());
}

/** A fork, and a review that can send it round again. */
export const ROUNDS = storylineOf(
  'rounds',
  graphOf(...forkNodes('fork', 'review', VISA_BRANCHES), {
    node_key: 'review',
    title: 'review',
    exits: [
      { label: 'again', to_node_key: 'fork' },
      { label: 'done', to_node_key: 'end' },
    ],
  }),
);

const forEach = (key, branch, exit) =>
  storylineOf(
    key,
    graphOf(
      forkTo('fork', 'end', [{ key: 'item', label: 'Item', to_node_key: 'check', for_each: 'data.items', ...branch }]),
      stepTo('check', 'fork', exit),
    ),
  );

export const FOR_EACH = forEach('for-each');
export const RULE_FOR_EACH = forEach('rule-for-each', { auto_enter: true }, { kind: 'rule', when: 'item.cleared' });

export function ruleChain(rules) {
  const step = (index) => stepTo(`r${index}`, nextOf('r', index, rules), { kind: 'rule', when: `data.n > ${index}` });
  return storylineOf(`rules-${rules}`, graphOf(...times(rules, step)));
}

export const TIMEOUT_MS = 3_600_000;

export const withTimeout = (key) =>
  storylineOf(key, graphOf(stepTo('wait', 'end', { kind: 'timeout', after: 'PT1H' })));
