import assert from 'node:assert/strict';
import type { EngineEvent, Graph } from '#engine';

type Status = 'pending' | 'active' | 'completed' | 'cancelled';

interface Opening {
  node: string;
  owner: string | null;
  branches: Map<string, Status>;
  /** An exit has left it, so its cancellations are all that may still come. */
  left: boolean;
}

const isUnfinished = (status: Status) => status === 'pending' || status === 'active';

/**
 * Checks one session's events against the promise about joins. It shares no code with the engine, and takes a
 * fork's quorum and join target from the graph, not from what the events claim.
 */
export class JoinObserver {
  /** The open forks, by the address of the position that stands on each. */
  readonly forks = new Map<string | null, Opening>();
  /** The node that each entered branch, and the top level, stands on. */
  readonly nodes = new Map<string | null, string>();
  ended = false;
  readonly #completedAtClose = new Map<string, string[]>();
  #redo: string[] | undefined;

  constructor(private readonly graph: Graph) {}

  node(key: string) {
    return this.graph.nodes.find((node) => node.node_key === key)!;
  }

  /** Give it all the events of one command. */
  observe(events: readonly EngineEvent[]): void {
    for (const event of events) {
      assert(!this.ended, `${event.type} came after the end`);
      const { type } = event;
      if (type !== 'BranchCancelled' && type !== 'DataChanged') this.#closeLeftForks();
      this.#apply(event);
    }
    this.#closeLeftForks();
    for (const fork of this.forks.values()) assert(!this.#isComplete(fork), `the join of ${fork.node} is overdue`);
    for (const [address, node] of this.nodes) {
      if (this.node(node).type === 'parallel' && !this.ended) assert.equal(this.forks.get(address)?.node, node);
    }
  }

  forkOf(address: string): Opening {
    const fork = [...this.forks.values()].find(({ branches }) => branches.has(address));
    assert(fork, `no open fork has the branch ${address}`);
    return fork;
  }

  #isComplete({ node, branches }: Opening): boolean {
    const completed = [...branches.values()].filter((status) => status === 'completed').length;
    return completed >= (this.node(node).parallel!.needed ?? branches.size);
  }

  #change(address: string, from: Status[], to: Status): void {
    const { branches } = this.forkOf(address);
    assert(from.includes(branches.get(address)!), `${address} went from ${branches.get(address)} to ${to}`);
    branches.set(address, to);
    if (to !== 'active') this.#stop(address);
  }

  #stop(address: string): void {
    const inner = this.forks.get(address);
    if (inner) this.#close(inner);
    this.nodes.delete(address);
  }

  #close(fork: Opening): void {
    assert(![...fork.branches.values()].some(isUnfinished), `${fork.node} closed on an unfinished branch`);
    const completed = [...fork.branches].filter(([, status]) => status === 'completed').map(([address]) => address);
    this.#completedAtClose.set(`${fork.owner} ${fork.node}`, completed);
    this.forks.delete(fork.owner);
  }

  #closeLeftForks(): void {
    for (const fork of this.forks.values()) if (fork.left) this.#close(fork);
  }

  #apply({ type, data }: EngineEvent): void {
    switch (type) {
      case 'SessionStarted':
        return void this.nodes.set(null, data.node);
      case 'ForkOpened':
        return this.#open(data);
      case 'BranchEntered':
        this.#change(data.branch, ['pending'], 'active');
        this.#redo = undefined;
        return void this.nodes.set(data.branch, data.node);
      case 'BranchCompleted':
        assert.equal(this.nodes.get(data.branch), this.forkOf(data.branch).node, 'it completed away from its fork');
        assert(!this.forks.has(data.branch), 'it completed with a fork open inside it');
        return this.#change(data.branch, ['active'], 'completed');
      case 'BranchCancelled':
        return this.#change(data.branch, ['pending', 'active'], 'cancelled');
      case 'BranchReopened':
        return this.#change(data.branch, ['completed'], 'pending');
      case 'BranchAdded': {
        const { branches } = this.forks.get(/^(.*)\//.exec(data.branch)?.[1] ?? null)!;
        assert(!branches.has(data.branch), `${data.branch} was added twice`);
        return void branches.set(data.branch, 'pending');
      }
      case 'BranchRemoved':
        this.forkOf(data.branch).branches.delete(data.branch);
        return this.#stop(data.branch);
      case 'ExitTaken':
        return this.#exit(data);
      case 'JoinFired':
        return this.#join(data);
      case 'SessionCompleted':
        assert.equal(this.forks.size, 0, 'the session completed past an open fork');
        return void (this.ended = true);
      case 'SessionAborted':
      case 'SessionCancelled':
        for (const fork of this.forks.values()) this.#close(fork);
        this.ended = true;
    }
  }

  #open({ node, branch: owner, branches, completed = [] }: any): void {
    assert.equal(this.nodes.get(owner), node);
    assert(!this.forks.has(owner), `${node} opened on top of an open fork`);
    const before = this.#completedAtClose.get(`${owner} ${node}`) ?? [];
    for (const address of completed) {
      const key = /([^/[]+)(\[.*?\])?$/.exec(address.slice(owner?.length ?? 0))![1];
      assert(before.includes(address) && this.#redo?.includes(key) === false, `${address} started complete`);
    }
    const statuses = branches.map((address) => [address, completed.includes(address) ? 'completed' : 'pending']);
    this.forks.set(owner, { node, owner, branches: new Map(statuses), left: false });
  }

  #exit({ node, exit: name, to, branch }: any): void {
    assert.equal(this.nodes.get(branch), node, 'an exit was taken from where nothing stands');
    const exit = this.node(node).exits!.find((each) => (each.key ?? each.label ?? each.to_node_key) === name)!;
    assert.equal(exit.to_node_key ?? null, to);
    if (to === null) return;
    this.#redo = exit.redo;
    const own = this.forks.get(branch);
    if (own) assert(exit.leaves_fork || exit.kind === 'rule' || exit.kind === 'timeout', 'a fork was left unmarked');
    const left = own ?? (exit.leaves_fork ? this.forkOf(branch) : undefined);
    if (left) left.left = true;
    this.nodes.set(left ? left.owner : branch, to);
  }

  #join({ node, to, branch: owner }: any): void {
    const fork = this.forks.get(owner);
    assert(fork?.node === node, `${node} joined while it was not open`);
    assert(this.#isComplete(fork), `${node} joined early`);
    assert.equal(to, this.node(node).exits!.find((exit) => exit.to_node_key)!.to_node_key);
    this.#close(fork);
    this.#redo = undefined;
    this.nodes.set(owner, to);
  }
}
