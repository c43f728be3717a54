import { quote, quoteAll } from '../wording.js';
import { nameOf, retarget, subject, type Findings } from './findings.js';
import { targetsOf, type GraphNode } from './outline.js';
import { search } from './search.js';
import { escapes, traceThrough, traceTo, type Link, type Place, type Survey } from './survey.js';

function scopeName(fork: Place | undefined): string {
  return fork ? `inside the branches of ${quote(fork.node.key)}` : 'at the top level';
}

/** The terminals and forks that plain steps lead to from a node. */
function stopsAfter(node: GraphNode): GraphNode[] {
  const found = search([node], (at) => (at.role === 'step' ? targetsOf(at.exits) : []));
  return [...found.keys()].filter((at) => at.role !== 'step' && !at.definition.flags?.is_abort);
}

/** The terminals to mark `is_abort` so that `shared` becomes an abort ending, if the join would not become one too. */
function rejectionsAfter(shared: GraphNode, fork: GraphNode): string[] {
  const stops = new Set(stopsAfter(shared));
  const afterJoin = fork.join?.target ? stopsAfter(fork.join.target) : [];
  const fits = [...stops].every(({ role }) => role === 'terminal') && afterJoin.some((stop) => !stops.has(stop));
  return fits ? [...stops].map(({ key }) => key) : [];
}

function cureForExit(link: Link, home: Place, survey: Survey, findings: Findings): string {
  const { from, edge, fork } = link;
  const shared = quote(home.node.key);
  const copy = `give this path its own copy of ${shared}`;
  if (escapes(link) && home.fork === from.fork)
    return `Remove "leaves_fork" from ${nameOf(edge)} to stay in the branch.`;
  if (!fork) return `${retarget(edge, home.fork?.node ?? home.node)} to open that fork, or ${copy}.`;

  const complete = `${retarget(edge, fork.node)} to complete the branch`;
  const canLeave = edge.effect === 'move' && (home.fork === fork.fork || home === fork.fork);
  const leave = `"leaves_fork": true on ${nameOf(edge)} to close the fork without its join`;
  const rejections = findings.affords(survey.links.length) ? rejectionsAfter(home.node, fork.node) : [];
  if (rejections.length > 0) {
    return `If this is a rejection, set "is_abort": true in the "flags" of ${quoteAll(rejections)}: an abort ending may be shared. Otherwise: ${complete}.`;
  }
  if (!canLeave) return `${complete}, or ${copy}.`;
  const startsOver =
    home !== fork.fork && findings.affords(survey.places.size) && traceTo(survey, fork, fork.fork).includes(home.node);
  return startsOver ? `Set ${leave} and start over. Otherwise: ${complete}.` : `${complete}, or set ${leave}.`;
}

function cureForBranch({ from, edge }: Link, home: Place, findings: Findings): string {
  const [fork, shared] = [quote(from.node.key), quote(home.node.key)];
  const ownStep = `${nameOf(edge)} a first step of its own, with an exit back to ${fork}`;
  const intruder = home.arrivals[0];
  const returns = findings.affords(home.links.length) && home.links.some((link) => link.edge.target === from.node);
  if (!returns || home.node === from.node.join?.target) return `Give ${ownStep}.`;
  if (home.node.definition.flags?.is_entry) return `Move "is_entry" from ${shared} to ${fork}, or give ${ownStep}.`;
  if (intruder?.edge.effect !== 'move' || edge.effect !== 'branch') return `Give ${ownStep}.`;
  return `${retarget(intruder.edge, from.node)}, for a branch is entered only through its fork; add "redo": [${quote(edge.definition.key)}] there to repeat just this branch after the join. Or give ${ownStep}.`;
}

function problemOf({ fork }: Link, home: Place): string {
  const shared = quote(home.node.key);
  if (fork && home.node === fork.node.join?.target) {
    return `leads to ${shared}, the join target of ${quote(fork.node.key)}, without waiting for the join`;
  }
  return `reaches ${shared} ${scopeName(fork)}, but ${shared} is also reached ${scopeName(home.fork)}; a node lives in one scope, or a join could be bypassed`;
}

export function checkBypasses(survey: Survey, findings: Findings): void {
  for (const link of survey.links) {
    const { edge, outcome, to: home } = link;
    if (outcome !== 'crosses' || !home) continue;
    findings.error({
      code: 'join_bypassed',
      node: edge.owner,
      path: `${edge.path}.to_node_key`,
      message: `${subject(edge)} ${problemOf(link, home)}.`,
      hint: edge.effect === 'branch' ? cureForBranch(link, home, findings) : cureForExit(link, home, survey, findings),
      trace: () => traceThrough(survey, link),
    });
  }
}
