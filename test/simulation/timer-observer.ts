import assert from 'node:assert/strict';
import type { EngineEvent } from '#engine';
import type { JoinObserver } from '../support/join-observer.js';
import { HOUR_MS } from './cluster.js';

interface Stay {
  sinceMs: number;
  taken: Set<string>;
  /** Since the data last changed. */
  refused: Set<string>;
}

/** Works out from one session's events, without the engine, that each timeout is taken once a visit and on time. */
export class TimerObserver {
  private readonly stays = new Map<string | null, Stay>();

  constructor(private readonly joins: JoinObserver) {}

  observe(events: readonly EngineEvent[], atMs: number): void {
    const arrive = (address: string | null) =>
      this.stays.set(address, { sinceMs: atMs, taken: new Set(), refused: new Set() });
    for (const { type, data } of events) {
      if (type === 'SessionStarted') arrive(null);
      if (type === 'BranchEntered' || type === 'JoinFired') arrive(data.branch);
      if (type === 'DataChanged') for (const { refused } of this.stays.values()) refused.clear();
      if (type === 'CommandRefused' && data.command === 'FireTimer') {
        const { refused } = this.stays.get(data.branch ?? null)!;
        assert(!refused.has(data.exit!), `the timeout ${data.exit} of ${data.node} was tried again on the same data`);
        refused.add(data.exit!);
      }
      if (type !== 'ExitTaken') continue;
      const { node, exit, branch, to, left_fork } = data;
      const stay = this.stays.get(branch)!;
      const timeout = this.timeoutsOf(node, stay).find(({ key }) => key === exit);
      if (timeout) {
        assert(!stay.taken.has(exit), `the timeout ${exit} of ${node} was taken twice in one visit`);
        assert(atMs >= timeout.dueMs, `the timeout ${exit} of ${node} was taken early`);
        stay.taken.add(exit);
      }
      const escalates = left_fork !== undefined && left_fork !== node;
      if (to !== null) arrive(escalates ? (/^(.*)\//.exec(branch!)?.[1] ?? null) : branch);
    }
  }

  checkNoneIsOverdue(nowMs: number): void {
    for (const [address, node] of this.joins.ended ? [] : this.joins.nodes) {
      const stay = this.stays.get(address)!;
      for (const { key, dueMs } of this.timeoutsOf(node, stay)) {
        assert(dueMs > nowMs || stay.taken.has(key) || stay.refused.has(key), `the timeout ${key} of ${node} was lost`);
      }
    }
  }

  /** A random storyline's timeouts are whole hours. */
  private timeoutsOf(node: string, { sinceMs }: Stay) {
    return this.joins
      .node(node)
      .exits!.filter(({ kind }) => kind === 'timeout')
      .map(({ key, after }) => ({ key: key!, dueMs: sinceMs + Number(/\d+/.exec(after!)) * HOUR_MS }));
  }
}
