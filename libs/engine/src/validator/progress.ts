import { quote } from '../wording.js';
import { exitTo, retarget, subject, type Findings } from './findings.js';
import type { Edge } from './outline.js';
import { search, stopsOf, type Route } from './search.js';
import { originsOf, placesBefore } from './scope-paths.js';
import { escapes, traceTo, type Link, type Place, type Survey } from './survey.js';

type Routes = Map<Place, Route<Place>>;

/** A link that crosses scopes may well lead back to the fork, unless it plainly goes on past the join. */
function mayReturn({ outcome, edge, fork }: Link): boolean {
  if (outcome !== 'crosses') return outcome !== 'arrives';
  return edge.target?.role !== 'terminal' && edge.target !== fork?.node.join?.target;
}

function lacksJoin({ node }: Place): boolean {
  return node.role === 'parallel' && !node.join;
}

/** For each place that can get out of its scope at once, the link that does it. */
function waysOut({ links, abortEndings }: Survey): Map<Place, Link> {
  const ways = new Map<Place, Link>();
  for (const link of links.filter(({ edge }) => edge.effect !== 'branch')) {
    const { target } = link.edge;
    if (escapes(link) && link.from.fork && !ways.has(link.from)) ways.set(link.from, link);
    const ends = target && (target.role === 'terminal' || abortEndings.has(target));
    if (ends || link.outcome !== 'arrives') for (const origin of originsOf(link)) ways.set(origin, link);
  }
  return ways;
}

/**
 * The stuck places, each with its route to a trap: one place of a group that nothing leads out of.
 * A way out of each trap frees them all. Searching back from each place in turn makes a trap the last start
 * among all that lead to it, so a second pass in reverse order starts from traps alone.
 */
function routesToTraps(stuck: Place[]): Routes {
  const stuckSet = new Set(stuck);
  const before = (place: Place): Place[] => placesBefore(place).filter((it) => stuckSet.has(it));
  const pass = (starts: Place[]): Routes => {
    const routes: Routes = new Map();
    for (const start of starts) search([start], before, routes);
    return routes;
  };
  // Steps come first because any exit can be added to a step.
  const stepsFirst = stuck.toSorted((a, b) => Number(a.node.role !== 'step') - Number(b.node.role !== 'step'));
  const starts = [...pass(stepsFirst).values()].filter(({ previous }) => !previous).map(({ at }) => at);
  return pass(starts.reverse());
}

function leadBack({ node }: Place, fork: Place): string {
  if (node.join) return retarget(node.join, fork.node);
  if (node.role === 'terminal')
    return `Replace "is_terminal" on ${quote(node.key)} with the exit ${exitTo(fork.node.key)}`;
  return `Add the exit ${exitTo(fork.node.key)} to ${quote(node.key)}`;
}

function reportDeadEnd(trap: Place, survey: Survey, findings: Findings): void {
  const { node, fork } = trap;
  const name = quote(node.key);
  const goesRound = trap.links.length > 0;
  const problem = goesRound ? 'every path from it goes round in a circle' : 'it has no exit with a target';
  const toTerminal = goesRound
    ? `${node.join ? `Point the join exit of ${name} at` : `Add an exit from ${name} to`} a node with "flags": {"is_terminal": true}.`
    : `If the session ends there, set "is_terminal": true in the "flags" of ${name} and leave it no exits. Otherwise add an exit to the next node.`;
  findings.error({
    code: 'dead_end',
    node,
    path: node.path,
    message: `A session that reaches ${name} is stuck: ${problem}.`,
    hint: fork
      ? `${leadBack(trap, fork)} to complete the branch. If the session should end instead, lead on to a terminal with "is_abort": true.`
      : toTerminal,
    trace: () => traceTo(survey, trap, fork),
  });
}

/** Reports branches that never return and dead ends, and gives the edges that its hints ask to change. */
export function checkProgress(survey: Survey, findings: Findings): Set<Edge> {
  const places = [...survey.places.keys()];
  const returns = survey.links.filter((link) => link.edge.effect !== 'branch' && mayReturn(link));
  const returning = search([...returns.flatMap(originsOf), ...places.filter(lacksJoin)], placesBefore);
  const ways = waysOut(survey);
  const free = search(
    [...ways.keys(), ...places.filter((it) => it.node.role === 'terminal' || lacksJoin(it))],
    placesBefore,
  );
  const trapped = routesToTraps(places.filter((place) => !free.has(place)));

  const cured = new Set<Place>();
  const blamed = new Set<Edge>();
  for (const { from: fork, edge, outcome, to: first } of survey.links) {
    if (edge.effect !== 'branch' || outcome !== 'arrives' || !first || returning.has(first)) continue;
    const route = trapped.get(first) ?? free.get(first);
    const last = route?.start ?? first;
    const way = ways.get(last);
    const overshoots = way && !escapes(way) && way.edge.target && !survey.abortEndings.has(way.edge.target);
    const cure = overshoots ? retarget(way.edge, fork.node) : leadBack(last, fork);
    cured.add(last);
    blamed.add(overshoots ? way.edge : edge);
    findings.error({
      code: 'branch_never_returns',
      node: fork.node,
      path: edge.path,
      message: `${subject(edge)} has no path back to ${quote(fork.node.key)}, so it can never be completed.`,
      hint:
        survey.abortEndings.has(last.node) && (last.fork !== fork || last.node.role === 'terminal')
          ? `Add a step with "exits": [${exitTo(fork.node.key)}, ${exitTo(first.node.key)}] and set the branch's "to_node_key" to that step.`
          : `${cure}. Only an exit back to its parallel node completes a branch.`,
      trace: () => [
        fork.node,
        ...stopsOf(route).map(({ node }) => node),
        ...(way?.edge.target ? [way.edge.target] : []),
      ],
    });
  }
  for (const place of places) {
    if (trapped.get(place)?.start === place && !cured.has(place)) reportDeadEnd(place, survey, findings);
  }
  return blamed;
}
