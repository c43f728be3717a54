import { expect, test } from '@jest/globals';
import { validate, type Graph } from '#engine';
import { Random } from '../support/random-storyline.js';
import { smallGraph } from '../support/small-graph.js';

/** One position: the forks that are open around it, outermost first, and then its node. */
type State = string[];

function closure<T>(start: T, next: (at: T) => T[]): T[] {
  const found = new Map([[String(start), start]]);
  for (const at of found.values()) for (const to of next(at)) if (!found.has(String(to))) found.set(String(to), to);
  return [...found.values()];
}

/** The rules of a sound graph, checked by trying every move from every state. It shares no code with the validator. */
function faultsOf({ nodes }: Graph): Set<string> {
  const node = (key: string): any => nodes.find(({ node_key }) => node_key === key);
  const exits = (key: string): any[] => node(key).exits ?? [];
  const branches = (key: string): any[] => node(key).parallel?.branches ?? [];
  const isFork = (key: string) => node(key).type === 'parallel';
  const isAbortEnding = (key: string) => {
    const after = closure(key, (at) => exits(at).map((exit) => exit.to_node_key)).map(node);
    return (
      after.some((it) => it.flags?.is_abort) &&
      after.every((it) => !it.type && !it.flags?.is_terminal === !it.flags?.is_abort)
    );
  };

  const faults = new Set<string>();
  const DONE = '(branch complete)';
  const go = (forks: State, to: string): State => [...forks, to === forks.at(-1) ? DONE : to];
  const joined = (forks: State, key: string) => go(forks, exits(key)[0].to_node_key);
  const moves = (state: State, { hurry = false } = {}): State[] => {
    const [forks, key] = [state.slice(0, -1), state.at(-1)!];
    if (key === DONE || forks.includes(key)) return [];
    const take = (from: State, exit: any) => {
      const to = exit.to_node_key;
      const joinsAtOnce =
        hurry && exit.redo && to !== from.at(-1) && branches(to).length - exit.redo.length >= node(to).parallel.needed;
      return joinsAtOnce ? joined(from, to) : go(from, to);
    };
    if (!isFork(key)) return exits(key).map((exit) => take(exit.leaves_fork ? forks.slice(0, -1) : forks, exit));
    const leaves = exits(key)
      .slice(1)
      .filter((exit) => exit.leaves_fork || exit.kind);
    return [
      joined(forks, key),
      ...leaves.map((exit) => take(forks, exit)),
      ...branches(key).map((it) => go(state, it.to_node_key)),
    ];
  };
  /** All that can follow in the same scope, and the first states outside it. */
  const ahead = (state: State) =>
    closure(state, (at) => (at.length < state.length ? [] : moves(at, { hurry: true }))).filter(
      (at) => at.length <= state.length,
    );

  const states = closure([nodes[0].node_key], moves).filter((state) => state.at(-1) !== DONE);
  for (const state of states) {
    const key = state.at(-1)!;
    const elsewhere = states.some((other) => other.at(-1) === key && other.at(-2) !== state.at(-2));
    if (elsewhere && !isAbortEnding(key)) faults.add('join_bypassed');
    if (state.length === 1 && !isFork(key) && exits(key).some((exit) => exit.leaves_fork)) faults.add('invalid_exit');
    const getsOut = (at: State) =>
      at.length < state.length || at.at(-1) === DONE || node(at.at(-1)!).flags?.is_terminal;
    if (!ahead(state).some(getsOut)) faults.add('dead_end');
    if (!isFork(key)) continue;
    const joinTarget = exits(key)[0].to_node_key;
    if (joinTarget === key || isAbortEnding(joinTarget)) faults.add('invalid_join_exit');
    for (const { to_node_key } of branches(key)) {
      const returns = (at: State) => String(at) === String([...state, DONE]);
      if (!ahead(go(state, to_node_key)).some(returns)) faults.add('branch_never_returns');
    }
  }
  for (const { node_key } of nodes)
    if (branches(node_key).some((it) => it.to_node_key === node_key)) faults.add('branch_empty');
  return faults;
}

const GRAPHS = Number(process.env.VALIDATOR_GRAPHS ?? 3000);

test('the validator finds an error exactly when an exhaustive search finds a fault', () => {
  const soleFaults = new Set<string>();
  let sound = 0;
  for (let seed = 1; seed <= GRAPHS; seed++) {
    const graph = smallGraph(new Random(seed));
    const faults = [...faultsOf(graph)];
    const { valid, errors } = validate(graph);
    // A stray arrow can put a redo on an exit that only returns, which is an error but no fault of the paths.
    const codes = [...new Set(errors.filter(({ path }) => !path.endsWith('.redo')).map(({ code }) => code))];
    // Past a bypass or a misplaced join exit the validator follows what was meant, so it may see more there.
    if (faults.length > 1) expect({ seed, valid }).toEqual({ seed, valid: false });
    else if (['join_bypassed', 'invalid_join_exit'].includes(faults[0]))
      expect({ seed, codes }).toEqual({ seed, codes: expect.arrayContaining(faults) });
    else expect({ seed, codes }).toEqual({ seed, codes: faults });
    if (faults.length === 1) soleFaults.add(faults[0]);
    if (valid) sound++;
  }
  expect(sound).toBeGreaterThan(GRAPHS / 10);
  expect(soleFaults.size).toBe(6);
}, 600_000);
