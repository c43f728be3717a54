import { expect, test } from '@jest/globals';
import { GraphSchema, validate } from '#engine';
import { abort, end, fork, leave, sketch, step } from '../support/sketch.js';

/** Does what a hint's first sentence says, knowing nothing but its words. */
function follow(hint: string, nodes: any[], names: Map<object, string>) {
  const node = (key: string) => nodes.find(({ node_key }) => node_key === key);
  const arrow = (kind: string, name: string, key: string) =>
    (kind === 'exit' ? node(key).exits : node(key).parallel.branches).find((it: any) => names.get(it) === name);
  const field = (text: string) => JSON.parse(`{${text.replace(' and ', ',')}}`);
  const edits: [RegExp, (...words: string[]) => unknown][] = [
    [
      /[Ss]et ("\w+": \S+(?: and "key": \S+)?) on (exit|branch) "(.+?)" of "(.+?)"/g,
      (set, kind, name, key) => Object.assign(arrow(kind, name, key), field(set)),
    ],
    [
      /[Ss]et ("\w+": \S+) in the "flags" of "(.+?)"/g,
      (set, key) => (node(key).flags = { ...node(key).flags, ...field(set) }),
    ],
    [/Set ("\w+": \S+) on "(.+?)"/g, (set, key) => Object.assign(node(key), field(set))],
    [/Add the exit (\{.+?\}) to "(.+?)"/g, (exit, key) => node(key).exits.push(JSON.parse(exit))],
    [/Add (\{.+?\}) as the first exit of "(.+?)"/g, (exit, key) => node(key).exits.unshift(JSON.parse(exit))],
    [
      /[Rr]emove "(\w+)" from (exit) "(.+?)" of "(.+?)"/g,
      (name, ...place) => delete arrow(place[0], place[1], place[2])[name],
    ],
    [
      /Move exit "(.+?)" of "(.+?)" to the front/g,
      (name, key) => (node(key).exits = [...new Set([arrow('exit', name, key), ...node(key).exits])]),
    ],
  ];
  const [first] = hint.split(/\. |, or /);
  for (const [pattern, edit] of edits) for (const [, ...words] of first.matchAll(pattern)) edit(...words);
}

const P = fork('P', ['a'], 'J');
const a = step('a', 'P');
const J = end('J');

// prettier-ignore
test.each<[string, any[]]>([
  ['a misspelt target', [fork('P', ['pasport'], 'submitt'), step('passport', 'P'), end('submit')]],
  ['a forgotten join exit', [fork('P', ['a']), a, J]],
  ['a forgotten type', [{ ...P, type: null }, a, J]],
  ['a forgotten terminal', [P, a, step('J')]],
  ['a branch with no way back', [P, step('a', 'b'), step('b'), J]],
  ['a branch that ends on a terminal', [P, step('a', 'done'), end('done'), J]],
  ['branches that all go to the join target', [fork('P', ['a', 'b'], 'J'), step('a', 'J'), step('b', 'J'), J]],
  ['a return and a shortcut', [P, step('a', 'P', 'J'), J]],
  ['a shortcut past the join target', [fork('P', ['a'], 'R'), step('a', { label: 'ok', to_node_key: 'P' }, 'J'), step('R', 'J'), J]],
  ['starting over', [step('s', 'P'), P, step('a', 'P', 's'), J]],
  ['a shared rejection', [fork('P', ['a'], 'R'), step('a', 'P', 'no'), step('R', 'J', 'no'), end('no'), J]],
  ['a shared rejection in place of a return', [fork('P', ['a'], 'R'), step('a', 'no'), step('R', 'J', 'no'), end('no'), J]],
  ['a way into a branch from after the join', [fork('P', ['a'], 'R'), a, step('R', 'J', 'a'), J]],
  ['leaves_fork on an exit that stays in the branch', [P, step('a', 'b', { ...leave('b'), label: 'x' }), step('b', 'P'), J]],
  ['an inner branch that returns to the outer fork', [fork('P', ['Q'], 'J'), fork('Q', ['q'], 'P'), step('q', 'P'), J]],
  ['an inner join to the outer join target', [fork('P', ['Q'], 'J'), fork('Q', ['q'], 'J'), step('q', 'Q'), J]],
  ['a withdrawal before the join', [fork('P', ['a'], 'W', 'J'), a, J, abort('W')]],
  ['a deadline before the join', [fork('P', ['a'], { kind: 'timeout', after: 'P1D', to_node_key: 'W' }, 'J'), a, J, abort('W')]],
  ['"still waiting" before the join', [fork('P', ['a'], { label: 'wait', to_node_key: 'P' }, 'J'), a, J]],
  ['an unlabelled loop before the join', [fork('P', ['a'], 'P', 'J'), a, J]],
  ['several at once', [step('s', 'P'), fork('P', ['a', 'b', 'c'], 'W', 'J'), step('a', 'P', 's'), step('b', 'x'), step('x', 'x'), step('c', 'p'), step('J'), abort('W')]],
])('following the hints once repairs %s', (_, nodes) => {
  const graph = sketch(nodes);
  const { errors } = validate(graph);
  expect(errors).not.toEqual([]);
  const arrows = graph.nodes.flatMap((node): any[] => [...(node.exits ?? []), ...(node.parallel?.branches ?? [])]);
  const names = new Map(arrows.map((it) => [it, it.key ?? it.label ?? it.to_node_key]));
  for (const { hint } of errors) follow(hint, graph.nodes, names);
  expect(validate(GraphSchema.parse(graph)).errors).toEqual([]);
});
