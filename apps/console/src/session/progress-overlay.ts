import {
  exitName,
  splitAddress,
  type BranchStatus,
  type Edge,
  type ForkView,
  type SessionEvent,
  type View,
} from '#engine';
import type { JoinMark, Mark, Overlay } from '../graph/overlay.js';
import { exitId, trailOf, type Opening, type Trail } from './trail.js';

function withInnerTrails(trail: Trail): Trail[] {
  return [
    trail,
    ...[...trail.forks.values()].flatMap(({ branches }) => [...branches.values()].flatMap(withInnerTrails)),
  ];
}

function completedIn(statuses: BranchStatus[]): number {
  return statuses.filter((status) => status === 'completed').length;
}

/** Several branches on one arrow show as the one that is most under way. */
function branchMark(statuses: BranchStatus[]): Mark {
  const state = (['active', 'pending', 'completed', 'cancelled'] as const).find((status) => statuses.includes(status));
  return { state, note: statuses.length > 1 ? `${completedIn(statuses)}/${statuses.length}` : undefined };
}

/** A parallel node inside a for_each branch is opened once for each item, so its join shows a sum. */
function joinMark(open: ForkView[] | undefined, openings: Opening[]): JoinMark {
  if (openings.length === 0) return {};
  const progress = { completed: 0, needed: 0 };
  for (const { completed, needed } of open ?? openings.map(progressOf)) {
    progress.completed += completed;
    progress.needed += needed;
  }
  if (open) return { progress, state: 'pending' };
  return { progress, state: openings.some(({ hasJoined }) => hasJoined) ? 'completed' : 'cancelled' };
}

function progressOf({ quorum, branches }: Opening): Pick<ForkView, 'completed' | 'needed'> {
  return {
    completed: completedIn([...branches.values()].map(({ status }) => status)),
    needed: quorum ?? branches.size,
  };
}

/** Where a session stands in `view`, and how its `events` brought it there. */
export function progressOverlay(view: View, events: SessionEvent[]): Overlay {
  const trails = withInnerTrails(trailOf(events));
  const visited = new Set(trails.flatMap(({ nodes }) => [...nodes]));
  const taken = new Set(trails.flatMap(({ exits }) => [...exits]));
  const standing = Map.groupBy([...view.steps, ...view.forks], ({ node }) => node);
  const openForks = Map.groupBy(view.forks, ({ node }) => node);
  const forks = trails.flatMap((trail) => [...trail.forks]);
  const openings = Map.groupBy(forks, ([node]) => node);
  const openingsOf = (node: string): Opening[] => openings.get(node)?.map(([, opening]) => opening) ?? [];
  const branches = Map.groupBy(
    forks.flatMap(([node, opening]) =>
      [...opening.branches].map(([address, { status }]) => ({ node, address, status })),
    ),
    ({ node, address }) => `${node} ${splitAddress(address).key}`,
  );
  const statusesOf = (edge: Edge): BranchStatus[] =>
    branches.get(`${edge.owner.key} ${edge.definition.key}`)?.map(({ status }) => status) ?? [];
  const wasTaken = ({ effect, owner, definition }: Edge): boolean =>
    effect === 'join'
      ? openingsOf(owner.key).some(({ hasJoined }) => hasJoined)
      : taken.has(exitId(owner.key, exitName(definition)));

  return {
    node: ({ key }) => {
      const here = standing.get(key)?.length ?? 0;
      if (here > 0) return { state: view.status, note: here > 1 ? `×${here}` : undefined };
      return visited.has(key) ? { state: 'visited' } : {};
    },
    edges: (edges) => {
      if (edges[0]?.effect === 'branch') return branchMark(edges.flatMap(statusesOf));
      return edges.some(wasTaken) ? { state: 'visited' } : {};
    },
    join: ({ key }) => joinMark(openForks.get(key), openingsOf(key)),
  };
}
