import type { Statistics } from '#api';
import type { SessionStatus } from '#engine';

interface BranchCounts {
  waiting: number;
  last: number;
  durations: [ms: number, count: number][];
}

/** Counters are named `KIND NAME`, and those of durations `took BRANCH MS`. */
export function statisticsOf(storyline: string, counters: [string, number][], lagMs: number): Statistics {
  const sessions = { active: 0, completed: 0, aborted: 0, cancelled: 0, erased: 0 };
  const nodes: Statistics['nodes'] = [];
  const byBranch = new Map<string, BranchCounts>();
  const branch = (name: string): BranchCounts => {
    if (!byBranch.has(name)) byBranch.set(name, { waiting: 0, last: 0, durations: [] });
    return byBranch.get(name)!;
  };
  for (const [counter, count] of counters) {
    const [kind, name = '', ms] = counter.split(' ');
    if (kind === 'status') sessions[name as SessionStatus] = count;
    else if (kind === 'node') nodes.push({ node: name, sessions: count });
    else if (kind === 'waiting_on') branch(name).waiting = count;
    else if (kind === 'last') branch(name).last = count;
    else branch(name).durations.push([Number(ms), count]);
  }
  nodes.sort((a, b) => b.sessions - a.sessions || (a.node < b.node ? -1 : 1));
  const branches = [...byBranch.keys()].sort().map((name) => describeBranch(name, branch(name)));
  const [slowest] = branches.toSorted((a, b) => b.finished_last - a.finished_last);
  const mostOftenLast = slowest?.finished_last ? slowest.branch : null;
  return { storyline, sessions, nodes, branches, most_often_last: mostOftenLast, lag_ms: lagMs };
}

function describeBranch(branch: string, { waiting, last, durations }: BranchCounts): Statistics['branches'][number] {
  durations.sort(([a], [b]) => a - b);
  const completed = durations.reduce((sum, [, count]) => sum + count, 0);
  /** By nearest rank: the shortest duration that this share of the completions did not exceed. */
  const percentile = (percent: number): number | null => {
    let seen = 0;
    return durations.find(([, count]) => (seen += count) * 100 >= completed * percent)?.[0] ?? null;
  };
  return { branch, waiting, completed, finished_last: last, median_ms: percentile(50), p95_ms: percentile(95) };
}
