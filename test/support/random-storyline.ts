import type { CommandInput, GraphInput, View } from '#engine';

/** Seeded (mulberry32): a failure is repeated by its seed. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** From 0 up to, but not including, `count`. */
  below(count: number): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * count);
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  some<T>(choices: readonly T[], percent = 50): T[] {
    return choices.filter(() => this.chance(percent));
  }
}

/** The role that some exits of a rich graph ask for, and that alone may write `data.signed`. */
export const OFFICER = 'officer';

const TRIGGERS = ['t0', 't1', 't2'];
const SWITCHES = ['s0', 's1'];
const PEOPLE = ['ann', 'bob', 'cy'];
const DEEPEST_FORK = 3;

type Node = GraphInput['nodes'][number] & { exits: any[] };

/**
 * A graph with no validation errors: forks nest, steps loop, branches share nodes, and forks are left on purpose.
 * A `rich` one adds guards, rules, set, timeouts, roles, redo, quorums, and conditional and for_each branches.
 * Its expressions are also JavaScript, so that a test can evaluate them without the engine.
 */
export function randomGraph(random: Random, { rich = false } = {}): GraphInput {
  const nodes: Node[] = [];
  const maybe = (percent: number) => rich && random.chance(percent);

  function addNode(fields: object = {}): Node {
    const node = { node_key: `n${nodes.length}`, exits: [], ...fields };
    nodes.push(node);
    return node;
  }

  function addExit(node: Node, fields: object): void {
    node.exits.push({ key: `e${node.exits.length}`, ...fields });
  }

  /** A rule clears its own trigger, so that no loop of rules runs for ever. */
  function anyKind(): object {
    const trigger = random.pick(TRIGGERS);
    if (maybe(20)) return { kind: 'rule', when: `data.${trigger}`, set: { [trigger]: false } };
    if (maybe(25)) return { kind: 'timeout', after: `PT${1 + random.below(3)}H` };
    return callerKind();
  }

  function callerKind(): object {
    return {
      ...(random.chance(40) && { kind: 'ai', ai_criteria: 'it is so' }),
      ...(maybe(10) && { when: `data.${random.pick([...SWITCHES, 'signed'])}` }),
      ...(maybe(10) && { roles: [OFFICER] }),
      ...(maybe(15) && { set: { [random.pick(SWITCHES)]: random.chance(50) } }),
    };
  }

  function towards(target: Node): object {
    const branches = target.parallel?.branches;
    const redo = branches && maybe(60) && { redo: [random.pick(branches).key] };
    return { to_node_key: target.node_key, ...redo };
  }

  /** Nodes in a row that ends at `home`. `outside` is where an exit may go when it leaves the fork around them. */
  function addRow(home: Node, depth: number, outside: Node[], inForEach: boolean): Node[] {
    const row = Array.from({ length: 1 + random.below(depth === 0 ? 3 : 2) }, () => addNode());
    const forkPercent = depth < DEEPEST_FORK ? 65 / (1 + 2 * depth) : 0;
    for (const [index, node] of row.entries()) {
      const next = row[index + 1] ?? home;
      const soFar = row.slice(0, index + 1);
      if (random.chance(forkPercent)) {
        addExit(node, { to_node_key: next.node_key });
        addFork(node, depth, [...soFar, next, home], inForEach);
      } else {
        if (inForEach && maybe(20)) addExit(node, { kind: 'rule', when: 'item.cleared', to_node_key: home.node_key });
        addExit(node, { ...callerKind(), to_node_key: next.node_key });
        if (random.chance(45)) addExit(node, { ...anyKind(), ...towards(random.pick(soFar)) });
        if (outside.length > 0 && random.chance(12)) {
          addExit(node, { ...anyKind(), to_node_key: random.pick(outside).node_key, leaves_fork: true });
        }
        if (random.chance(5)) addExit(node, { ...callerKind(), to_node_key: rejected.node_key });
      }
      if (random.chance(20)) addExit(node, maybe(50) ? { kind: 'timeout', after: 'PT1H' } : callerKind());
    }
    return row;
  }

  function addFork(node: Node, depth: number, outside: Node[], inForEach: boolean): void {
    const inner: Node[] = [];
    const branches = Array.from({ length: 1 + random.below(3) }, (_, index) => {
      const forEach = maybe(25);
      const shared = inner.length > 0 && random.chance(20);
      const row = shared ? [random.pick(inner)] : addRow(node, depth + 1, outside, inForEach || forEach);
      // A node that reads `item` cannot be shared with a branch that has none.
      if (!forEach) inner.push(...row);
      return {
        key: `b${index}`,
        to_node_key: row[0].node_key,
        ...(forEach && { for_each: 'data.people', min_items: random.below(2) }),
        ...(maybe(25) && { when: forEach ? 'item.adult' : `data.${random.pick(SWITCHES)}` }),
        ...(maybe(30) && { auto_enter: true }),
      };
    });
    node.type = 'parallel';
    node.parallel = { branches, ...(maybe(25) && { needed: 1 + random.below(branches.length) }) };
    if (random.chance(rich ? 50 : 25)) {
      addExit(node, { ...anyKind(), ...towards(random.pick(outside.slice(0, -2))), leaves_fork: true });
    }
    if (random.chance(15)) addExit(node, { ...anyKind(), to_node_key: rejected.node_key, leaves_fork: true });
  }

  const done = addNode({ flags: { is_terminal: true } });
  const rejected = addNode({ flags: { is_terminal: true, is_abort: true } });
  addRow(done, 0, [], false)[0].flags = { is_entry: true };
  return { nodes, ...(rich && { protected_data: { signed: [OFFICER] } }) };
}

function randomPerson(random: Random): object {
  return { adult: random.chance(75), cleared: random.chance(15) };
}

/** Data on which every expression of a rich graph can be evaluated, `data.signed` aside. */
export function randomStartData(random: Random): Record<string, unknown> {
  return {
    ...Object.fromEntries(TRIGGERS.map((name) => [name, false])),
    ...Object.fromEntries(SWITCHES.map((name) => [name, random.chance(75)])),
    people: Object.fromEntries(['ann', ...random.some(PEOPLE)].map((name) => [name, randomPerson(random)])),
  };
}

function randomPatch(random: Random): Record<string, unknown> {
  return random.pick([
    () => ({ [random.pick(TRIGGERS)]: random.pick([true, true, false, null]) }),
    () => ({ [random.pick(SWITCHES)]: random.pick([true, true, true, false, false, null, 'yes']) }),
    () => ({ people: { [random.pick(PEOPLE)]: random.chance(40) ? null : randomPerson(random) } }),
    () => ({ signed: random.chance(75) }),
  ])();
}

/**
 * A well-formed command for a session that has started. Most are the view's own options; the rest come late (from
 * `earlier` views of the session), name the wrong thing, or change the data.
 */
export function randomCommand(random: Random, view: View, earlier: readonly View[] = []): CommandInput {
  const branches = view.forks.flatMap((fork) => fork.branches);
  const anyBranch = () => random.pick([...branches, { branch: 'nowhere' }]).branch;
  const option = (from: View) =>
    from.options.length > 0 ? random.pick(from.options).command : { type: 'SetData', data: randomPatch(random) };

  function choose(): object {
    if (random.chance(65)) {
      const command = option(view);
      return command.type === 'TakeExit' && random.chance(15) ? { ...command, data: randomPatch(random) } : command;
    }
    if (random.chance(40)) return { type: 'SetData', data: randomPatch(random) };
    if (random.chance(2)) return { type: 'CancelSession' };
    return random.pick([
      () => option(random.pick([view, ...earlier])),
      () => ({ type: 'EnterBranch', branch: anyBranch() }),
      () => ({ type: 'ReopenBranch', branch: anyBranch() }),
      () => ({
        type: 'TakeExit',
        node: random.pick([...view.steps, ...view.forks, { node: 'nowhere' }]).node,
        ...(random.chance(70) && { exit: `e${random.below(3)}` }),
        ...(random.chance(30) && { data: randomPatch(random) }),
      }),
    ])();
  }

  return { ...choose(), session_id: view.session_id } as CommandInput;
}
