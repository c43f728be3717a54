import { splitAddress, type BranchStatus, type SessionEvent } from '#engine';

/** Where the top level, or one branch, has been. A branch that is done again starts a new trail. */
export interface Trail {
  status: BranchStatus;
  nodes: Set<string>;
  /** Each as `exitId`. */
  exits: Set<string>;
  /** The last opening of each parallel node that it came to. */
  forks: Map<string, Opening>;
  latest?: Opening;
}

export interface Opening {
  quorum: number | undefined;
  hasJoined: boolean;
  branches: Map<string, Trail>;
}

export function exitId(node: string, exit: string | undefined): string {
  return `${node} ${exit}`;
}

function newTrail(status: BranchStatus): Trail {
  return { status, nodes: new Set(), exits: new Set(), forks: new Map() };
}

/** Unlike a view, this remembers the forks that have closed and the way that the session took. */
export function trailOf(events: SessionEvent[]): Trail {
  const top = newTrail('active');
  const forkOf = (branch: string): Opening | undefined => at(splitAddress(branch).owner)?.latest;
  const at = (branch: string | null): Trail | undefined =>
    branch === null ? top : forkOf(branch)?.branches.get(branch);
  const setStatus = (branch: string, status: BranchStatus): void => {
    const trail = at(branch);
    if (trail) trail.status = status;
  };

  for (const { type, data } of events) {
    switch (type) {
      case 'SessionStarted':
        top.nodes.add(data.node);
        break;
      case 'ForkOpened': {
        const owner = at(data.branch);
        if (!owner) break;
        const before = owner.forks.get(data.node)?.branches;
        const branches = new Map(data.branches.map((branch) => [branch, newTrail('pending')]));
        for (const branch of data.completed ?? []) branches.set(branch, before?.get(branch) ?? newTrail('completed'));
        owner.latest = { quorum: data.quorum && data.needed, hasJoined: false, branches };
        owner.forks.set(data.node, owner.latest);
        break;
      }
      case 'BranchEntered':
        setStatus(data.branch, 'active');
        at(data.branch)?.nodes.add(data.node);
        break;
      case 'ExitTaken':
        at(data.branch)?.exits.add(exitId(data.node, data.exit));
        if (data.to !== null) at(data.branch)?.nodes.add(data.to);
        break;
      case 'JoinFired': {
        const owner = at(data.branch);
        if (owner?.latest) owner.latest.hasJoined = true;
        owner?.nodes.add(data.to);
        break;
      }
      case 'BranchCompleted':
      case 'BranchCancelled':
        setStatus(data.branch, type === 'BranchCompleted' ? 'completed' : 'cancelled');
        break;
      case 'BranchAdded':
      case 'BranchReopened':
        forkOf(data.branch)?.branches.set(data.branch, newTrail('pending'));
        break;
      case 'BranchRemoved':
        forkOf(data.branch)?.branches.delete(data.branch);
        break;
      default:
    }
  }
  return top;
}
