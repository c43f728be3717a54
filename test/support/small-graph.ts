import type { Graph } from '#engine';
import type { Random } from './random-storyline.js';
import { abort, end, fork, needing, sketch, step } from './sketch.js';

/**
 * A small graph whose fields are well formed but whose arrows may go anywhere. Each node is given a scope,
 * and most arrows keep to it, so that sound graphs and near misses are both common.
 * A rule is set off by SetData {go: its label}.
 */
export function smallGraph(random: Random): Graph {
  type Plan = { key: string; isFork: boolean; scope: Plan | undefined };
  const plans: Plan[] = [];
  const plan = (scope: Plan | undefined) => {
    const made = { key: `n${plans.length}`, scope, isFork: plans.length < 5 && random.chance(scope ? 30 : 60) };
    plans.push(made);
    if (made.isFork) for (let count = 1 + random.below(3); count > 0; count--) plan(made);
  };
  for (let count = 1 + random.below(2); count > 0; count--) plan(undefined);

  const strayPercent = random.pick([0, 5, 20]);
  const members = (scope: Plan | undefined) => plans.filter((it) => it.scope === scope).map(({ key }) => key);
  const stray = (key: string) =>
    random.chance(strayPercent) ? random.pick([...plans.map((it) => it.key), 'done', 'other']) : key;
  const target = (scope: Plan | undefined) =>
    stray(
      random.chance(10)
        ? random.pick(['no', 'tell'])
        : random.pick(random.chance(55) ? [scope?.key ?? 'done'] : members(scope)),
    );
  const branchesOf = new Map(
    plans
      .filter(({ isFork }) => isFork)
      .map((it) => {
        const starts = [members(it)[0], ...random.some(members(it), 40).slice(-2)];
        return [it.key, starts.map((key, index) => ({ key: `b${index}`, to_node_key: stray(key) }))];
      }),
  );

  let labels = 0;
  const exit = (scope: Plan | undefined, leaves_fork: boolean) => {
    const [label, to_node_key] = [`e${labels++}`, target(scope)];
    const trigger = random.pick([
      {},
      {},
      {},
      { kind: 'timeout', after: 'P1D' },
      { kind: 'rule', when: `has(data.go) && data.go == "${label}"`, set: { go: null } },
    ]);
    const redoes = branchesOf.has(to_node_key) && to_node_key !== scope?.key && random.chance(40);
    return { label, to_node_key, leaves_fork, ...trigger, ...(redoes && { redo: ['b0'] }) };
  };
  const nodes = plans.map(({ key, scope }) => {
    const branches = branchesOf.get(key);
    if (!branches) {
      const leaves = () => random.chance(scope ? 15 : strayPercent / 2);
      return step(
        key,
        ...Array.from({ length: 1 + random.below(3) }, leaves).map((it) => exit(it ? scope?.scope : scope, it)),
      );
    }
    const node = fork(key, branches, target(scope), ...(random.chance(40) ? [exit(scope, random.chance(80))] : []));
    return random.chance(35) ? needing(1 + random.below(branches.length), node) : node;
  });
  const tell = step('tell', { to_node_key: 'no', leaves_fork: random.chance(20) });
  return sketch([...nodes, tell, abort('no'), end('done'), end('other')]);
}
