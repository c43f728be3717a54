import { quote } from '../wording.js';
import { subject, type Findings } from './findings.js';
import { search, stopsOf } from './search.js';
import { originOf, traceTo, type Link, type Place, type Survey } from './survey.js';

/** Each fork needs a search of its own. Beyond this, only exits straight to a join target are noticed. */
const SEARCH_BUDGET_STEPS = 1_000_000;

function group(links: Link[], placeOf: (link: Link) => Place | undefined): Map<Place | undefined, Link[]> {
  const groups = new Map<Place | undefined, Link[]>();
  for (const link of links) {
    const members = groups.get(placeOf(link)) ?? [];
    members.push(link);
    groups.set(placeOf(link), members);
  }
  return groups;
}

export function checkSkippableJoins(survey: Survey, findings: Findings): void {
  const goesOn = ({ edge, outcome }: Link): boolean =>
    edge.effect === 'leave' && outcome !== 'crosses' && !!edge.target && !survey.abortEndings.has(edge.target);
  const returns = group(
    survey.links.filter(({ outcome }) => outcome === 'returns'),
    ({ fork }) => fork,
  );
  let steps = 0;
  for (const [fork, leaves] of group(survey.links.filter(goesOn), originOf)) {
    const join = fork?.links.find(({ edge }) => edge.effect === 'join');
    const landing = (link: Link): Place | undefined => (link.outcome === 'returns' ? link.fork : link.to);
    const goal = join && landing(join);
    if (!fork || !goal || join.outcome === 'crosses') continue;
    // A path that opens the fork again has to pass its join after all.
    const routes = search([goal], (place) => {
      if (steps > SEARCH_BUDGET_STEPS) return [];
      const arrivals = place === fork.fork ? (returns.get(place) ?? []) : place.arrivals;
      steps += arrivals.length;
      return arrivals.filter((link) => link.edge.effect !== 'branch' && originOf(link) !== fork).map(originOf);
    });
    for (const leave of leaves) {
      const start = landing(leave);
      const route = start && routes.get(start);
      if (!route) continue;
      findings.warn({
        code: 'join_skippable',
        node: leave.edge.owner,
        path: leave.edge.path,
        message: `${subject(leave.edge)} leaves the fork ${quote(fork.node.key)} and leads on to its join target ${quote(goal.node.key)}, so a session can get there with branches unfinished.`,
        hint: `If this waiver is meant, consider limiting who can use it with "roles" or "when". Otherwise lead it to a terminal of its own, or back to ${quote(fork.node.key)}.`,
        trace: () => [...traceTo(survey, leave.from, fork), ...stopsOf(route).map(({ node }) => node)],
      });
    }
  }
}
