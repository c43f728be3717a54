import { quote, quoteAll } from '../wording.js';
import { subject, type Findings } from './findings.js';
import { exitName } from '../graph/exits.js';
import type { Edge, GraphNode, Outline } from './outline.js';
import { search, stopsOf } from './search.js';
import { escapes, traceThrough, traceTo, type Survey } from './survey.js';

export function checkTerminalsInBranches(
  { nodes }: Outline,
  survey: Survey,
  blamed: Set<Edge>,
  findings: Findings,
): void {
  const { abortEndings } = survey;
  const before = ({ incoming }: GraphNode): GraphNode[] =>
    incoming.filter(({ effect, owner }) => effect === 'move' && abortEndings.has(owner)).map(({ owner }) => owner);
  const endings = search(
    nodes.filter(({ role }) => role === 'terminal'),
    before,
  );
  for (const link of survey.links) {
    const { edge, fork, outcome } = link;
    const route = edge.target && endings.get(edge.target);
    if (!route || !fork || outcome !== 'arrives' || abortEndings.has(edge.owner) || blamed.has(edge)) continue;
    const terminal = quote(route.start.key);
    findings.warn({
      code: 'branch_ends_session',
      node: edge.owner,
      path: `${edge.path}.to_node_key`,
      message: `${subject(edge)} leads to the terminal ${terminal} inside a branch of ${quote(fork.node.key)}, which aborts the whole session.`,
      hint: `If that is meant, nothing needs to change. To finish only this branch, set "to_node_key": ${quote(fork.node.key)}.${edge.effect === 'move' ? ' To close the fork first, set "leaves_fork": true.' : ''}`,
      trace: () => [...traceThrough(survey, link), ...stopsOf(route.previous)],
    });
  }
}

export function checkSeveralReturns(survey: Survey, findings: Findings): void {
  for (const place of survey.places.keys()) {
    const { node, fork } = place;
    const returns = place.links.filter((link) => link.outcome === 'returns' && !escapes(link));
    const second = returns[1];
    if (!fork || !second) continue;
    const names = returns.map(({ edge }) => exitName(edge.definition) ?? '');
    findings.warn({
      code: 'several_returns',
      node,
      path: second.edge.path,
      message: `${quote(node.key)} has several exits back to ${quote(fork.node.key)} (${quoteAll(names)}), and each completes the branch.`,
      hint: 'Remove "to_node_key" from any that means "not yet": an exit with no target is recorded and stays on its node.',
      trace: () => [...traceTo(survey, place, fork), fork.node],
    });
  }
}
