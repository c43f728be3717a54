import { describe, expect, test } from '@jest/globals';
import { DEFAULT_LIMITS, GraphSchema, ReportSchema, validate } from '#engine';
import { abort, check, end, fork, leave, needing, sketch, step } from '../support/sketch.js';

const P = fork('P', ['a'], 'J');
const a = step('a', 'P');
const J = end('J');
const each = { key: 'each', to_node_key: 'a', for_each: 'data.people' };
const rule = (when: string, to_node_key = 'P') => ({ kind: 'rule', when, to_node_key });
const withExit = (exit: object) => [P, step('a', 'P', { label: 'x', ...exit }), J];
const afterJoin = (exit: object) => [fork('P', ['a'], 'R'), a, step('R', 'J', { label: 'x', ...exit }), J];

type Row = [name: string, nodes: any[], code: string, path: string, hint: string, trace?: string];

// prettier-ignore
const ERRORS: Row[] = [
  ['no branches', [fork('P', [], 'J'), J], 'parallel_no_branches', 'nodes[0].parallel.branches', '{"to_node_key": "P"}'],
  ['a misspelt branch target', [fork('P', ['bnak'], 'J'), step('bank', 'P'), J], 'branch_target_missing', 'nodes[0].parallel.branches[0].to_node_key', '"to_node_key": "bank"'],
  ['a branch with no target', [fork('P', [{ key: 'k' }], 'J'), a, J], 'branch_target_missing', 'nodes[0].parallel.branches[0].to_node_key', '"to_node_key": "a"'],
  ['no join exit', [fork('P', ['a']), a, J], 'join_exit_missing', 'nodes[0].exits', '{"to_node_key": "J"}'],
  ['one node key twice', [P, a, J, a], 'duplicate_node_key', 'nodes[3].node_key', 'another "node_key"'],
  ['one key in two normal forms', [step('s', 'é'), end('é'), end('e\u0301')], 'duplicate_node_key', 'nodes[2].node_key', 'another'],
  ['one branch key twice', [fork('P', ['a', 'a'], 'J'), a, J], 'duplicate_branch_key', 'nodes[0].parallel.branches[1].key', '"key"'],
  ["a label that is another exit's target", withExit({ label: 'P' }), 'duplicate_exit', 'nodes[1].exits[1]', '"key"'],
  ['two entries', [P, { ...a, flags: { is_entry: true } }, J], 'multiple_entries', 'nodes[1].flags.is_entry', 'Remove "is_entry" from "a"'],
  ['a misspelt exit target', [step('s', 'sumbit'), step('submit', 'J'), J], 'exit_target_missing', 'nodes[0].exits[0].to_node_key', '"to_node_key": "submit"'],
  ['a target like no node', withExit({ to_node_key: 'elsewhere' }), 'exit_target_missing', 'nodes[1].exits[1].to_node_key', 'add a node with "node_key": "elsewhere"'],
  ['a terminal with exits', [P, a, { ...J, exits: [{ to_node_key: 'a' }] }], 'terminal_has_exits', 'nodes[2].exits', 'Remove the "exits"'],
  ['branches on a step', [{ ...P, type: undefined }, a, J], 'invalid_node', 'nodes[0].parallel', '"type": "parallel"'],
  ['is_abort alone', [step('s', 'J'), { node_key: 'J', flags: { is_abort: true } }], 'invalid_node', 'nodes[1].flags.is_abort', '"is_terminal": true'],
  ['a parallel terminal', [{ ...P, flags: { is_terminal: true } }, a, J], 'invalid_node', 'nodes[0].flags.is_terminal', 'Remove "is_terminal"'],
  ['min_items alone', [fork('P', [{ key: 'k', to_node_key: 'a', min_items: 2 }], 'J'), a, J], 'invalid_node', 'nodes[0].parallel.branches[0].min_items', 'for_each'],
  ['an exit with no name', withExit({ label: null }), 'invalid_exit', 'nodes[1].exits[1]', '"label"'],
  ['leaves_fork with no target', withExit({ leaves_fork: true }), 'invalid_exit', 'nodes[1].exits[1].leaves_fork', '"to_node_key"'],
  ['leaves_fork with no fork', [step('s', 't'), step('t', leave('J')), J], 'invalid_exit', 'nodes[1].exits[0].leaves_fork', 'Remove "leaves_fork"', 's t'],
  ['leaves_fork in an abort ending that the top level shares', [fork('P', ['a'], 'R'), step('a', 'P', 'tell'), step('R', 'J', 'tell'), step('tell', leave('no')), abort('no'), J], 'invalid_exit', 'nodes[3].exits[0].leaves_fork', 'closes every open fork', 'P R tell'],
  ['leaving more forks than are open', [P, step('a', 'P', leave('tell')), step('tell', leave('no')), abort('no'), J], 'invalid_exit', 'nodes[2].exits[0].leaves_fork', 'Remove', 'P a tell'],
  ['a rule with no when', withExit({ kind: 'rule', to_node_key: 'a' }), 'invalid_exit', 'nodes[1].exits[1]', '"when"'],
  ['a rule with no target', withExit({ kind: 'rule', when: 'data.x' }), 'invalid_exit', 'nodes[1].exits[1]', '"to_node_key"'],
  ['a timeout with no after', withExit({ kind: 'timeout' }), 'invalid_exit', 'nodes[1].exits[1]', '"P3D"'],
  ['an after that is no duration', withExit({ kind: 'timeout', after: '3 days' }), 'invalid_exit', 'nodes[1].exits[1].after', '"P3D"'],
  ['after on a manual exit', withExit({ after: 'P3D' }), 'invalid_exit', 'nodes[1].exits[1].after', '"kind": "timeout"'],
  ['when on a timeout', withExit({ kind: 'timeout', after: 'P3D', when: 'data.x' }), 'invalid_exit', 'nodes[1].exits[1].when', 'Remove "when"'],
  ['roles on a rule', withExit({ ...rule('data.x', 'a'), roles: ['officer'] }), 'invalid_exit', 'nodes[1].exits[1].roles', 'protected_data'],
  ['empty roles', withExit({ roles: [] }), 'invalid_exit', 'nodes[1].exits[1].roles', 'Name a role'],
  ['redo of an unknown branch', afterJoin({ to_node_key: 'P', redo: ['a', 'aa'] }), 'invalid_exit', 'nodes[2].exits[1].redo[1]', 'nearest is "a"'],
  ['an empty redo', afterJoin({ to_node_key: 'P', redo: [] }), 'invalid_exit', 'nodes[2].exits[1].redo', 'List the branch keys'],
  ['redo towards a step', afterJoin({ to_node_key: 'R', redo: ['a'] }), 'invalid_exit', 'nodes[2].exits[1].redo', 'Move "redo"'],
  ['redo on a return', [P, step('a', { to_node_key: 'P', redo: ['a'] }), J], 'invalid_exit', 'nodes[1].exits[0].redo', 'Remove "redo"', 'P a'],
  ['an empty branch', [fork('P', ['a', 'P'], 'J'), a, J], 'branch_empty', 'nodes[0].parallel.branches[1].to_node_key', 'Add a step'],
  ['a fractional quorum', [needing(1.5, fork('P', ['a', 'b'], 'J')), a, step('b', 'P'), J], 'invalid_quorum', 'nodes[0].parallel.needed', 'from 1 to 2'],
  ['a quorum beyond any fork', [needing(1001, fork('P', [each], 'J')), a, J], 'invalid_quorum', 'nodes[0].parallel.needed', 'from 1 to 1000'],
  ['a broken guard', withExit({ when: 'dta.x' }), 'invalid_expression', 'nodes[1].exits[1].when', 'data'],
  ['item at the top level', afterJoin({ when: 'item.ok' }), 'invalid_expression', 'nodes[2].exits[1].when', 'for_each'],
  ['item in its own for_each', [fork('P', [{ ...each, for_each: 'item.list' }], 'J'), a, J], 'invalid_expression', 'nodes[0].parallel.branches[0].for_each', 'for_each'],
  ['item on a node that a plain branch shares', [fork('P', [each, 'a'], 'J'), step('a', rule('item.ok')), J], 'invalid_expression', 'nodes[1].exits[0].when', 'its own copy'],
  ['item after leaving its fork', [fork('P', [each], 'J'), step('a', 'P', leave('x')), step('x', rule('item.ok')), J], 'invalid_expression', 'nodes[2].exits[0].when', 'for_each'],
  ['a withdrawal before the join', [fork('P', ['a'], leave('W'), 'J'), a, J, abort('W')], 'invalid_join_exit', 'nodes[0].exits[0]', 'Move exit "J" of "P" to the front', 'P W'],
  ['a guard on the join', [fork('P', ['a'], { to_node_key: 'J', when: 'data.x' }), a, J], 'invalid_join_exit', 'nodes[0].exits[0]', 'remove "when"', 'P J'],
  ['a branch that circles', [P, step('a', 'b'), step('b', 'c'), step('c', 'b'), J], 'branch_never_returns', 'nodes[0].parallel.branches[0]', 'Add the exit {"to_node_key": "P"} to "b"', 'P a b'],
  ['a branch with a terminal of its own', [P, step('a', 'done'), end('done'), J], 'branch_never_returns', 'nodes[0].parallel.branches[0]', '"to_node_key": "P" on exit "done" of "a"', 'P a done'],
  ['a branch that can only leave', [P, step('a', leave('W')), abort('W'), J], 'branch_never_returns', 'nodes[0].parallel.branches[0]', 'Add the exit {"to_node_key": "P"} to "a"', 'P a W'],
  ['a long way to a forgotten terminal', [step('s', 'P'), fork('P', ['a'], 'x'), a, step('x', 'y'), step('y')], 'dead_end', 'nodes[4]', '"is_terminal": true', 's P x y'],
  ['a trap in a branch', [P, step('a', 'P', 'x'), step('x', 'y'), step('y', { label: 'wait' }), J], 'dead_end', 'nodes[3]', '{"to_node_key": "P"}', 'P a x y'],
  ['a redo that meets the quorum for ever', [needing(1, fork('P', ['a', 'b'], 'R', leave('J'))), a, step('b', 'P'), step('R', { to_node_key: 'P', redo: ['a'] }), J], 'dead_end', 'nodes[3]', 'is_terminal', 'P R'],
  ['a jump to the join target', [P, step('a', 'P', 'x'), step('x', 'P', 'J'), J], 'join_bypassed', 'nodes[2].exits[1].to_node_key', '"to_node_key": "P"', 'P a x J'],
  ['starting over', [step('s', 'P'), P, step('a', 'P', 's'), J], 'join_bypassed', 'nodes[2].exits[1].to_node_key', 'Set "leaves_fork": true', 'P a s'],
  ['a shared rejection', [fork('P', ['a'], 'R'), step('a', 'P', 'tell'), step('R', 'J', 'tell'), step('tell', 'no'), end('no'), J], 'join_bypassed', 'nodes[1].exits[1].to_node_key', '"is_abort": true in the "flags" of "no"', 'P a tell'],
  ['a way into a branch from after the join', [fork('P', ['a'], 'R'), a, step('R', 'J', 'a'), J], 'join_bypassed', 'nodes[0].parallel.branches[0].to_node_key', '"redo": ["a"]', 'P a'],
  ['an inner branch that returns to the outer fork', [fork('P', ['Q'], 'J'), fork('Q', ['q'], 'P'), step('q', 'Q', 'P'), J], 'join_bypassed', 'nodes[2].exits[1].to_node_key', '"to_node_key": "Q"', 'Q q P'],
  ['a fork that contains itself', [fork('P', ['Q'], 'J'), fork('Q', ['P'], 'P'), J], 'join_bypassed', 'nodes[1].parallel.branches[0].to_node_key', 'a first step of its own', 'Q P'],
  ['an inner join that skips the outer one', [fork('P', ['a'], 'J'), step('a', 'P', 'Q'), fork('Q', ['q'], 'J'), step('q', 'Q'), J], 'join_bypassed', 'nodes[2].exits[0].to_node_key', '"to_node_key": "P"', 'P a Q J'],
];

// prettier-ignore
const WARNINGS: Row[] = [
  ['an orphan', [P, a, J, step('x', 'J')], 'node_unreachable', 'nodes[3]', '{"to_node_key": "x"}'],
  ['an unmarked later exit', [fork('P', ['a'], 'J', 'K'), a, J, end('K')], 'exit_ignored', 'nodes[0].exits[1]', '"leaves_fork": true'],
  ['a terminal in a branch', [P, step('a', 'P', 'tell'), step('tell', 'no'), abort('no'), J], 'branch_ends_session', 'nodes[1].exits[1].to_node_key', '"to_node_key": "P"', 'P a tell no'],
  ['two returns', withExit({ to_node_key: 'P' }), 'several_returns', 'nodes[1].exits[1]', 'Remove "to_node_key"', 'P a P'],
  ['a waiver', [P, step('a', 'P', leave('w')), step('w', 'J'), J], 'join_skippable', 'nodes[1].exits[1]', '"roles"', 'P a w J'],
  ['a deadline that goes on', [fork('P', ['a'], 'J', { kind: 'timeout', label: 't', after: 'P1D', to_node_key: 'J' }), a, J], 'join_skippable', 'nodes[0].exits[1]', '"roles"', 'P J'],
  ['an escape that completes the outer branch', [fork('P', ['Q'], 'J'), fork('Q', ['q'], 'P'), step('q', 'Q', leave('P')), J], 'join_skippable', 'nodes[2].exits[1]', '"Q"', 'Q q P'],
  ['one rule for every item', [fork('P', [each], 'J'), step('a', rule('data.ok')), J], 'rule_ignores_item', 'nodes[1].exits[0].when', 'item.'],
];

// prettier-ignore
const CLEAN: [string, any[]][] = [
  ['a lone terminal', [J]],
  ['a nested join that returns to the outer fork', [fork('P', ['Q'], 'J'), fork('Q', ['q'], 'P'), step('q', 'Q'), J]],
  ['branches that share nodes', [fork('P', ['a', 'b'], 'J'), a, step('b', 'a'), J]],
  ['leaving a fork to reopen it', [P, step('a', { label: 'ok', to_node_key: 'P' }, { ...leave('P'), redo: ['a'] }), J]],
  ['a loop whose only end is a withdrawal', [fork('P', ['a'], 'R', leave('J')), a, step('R', 'P'), J]],
  ['a branch that returns by an escape from a nested fork', [fork('P', ['Q'], 'J'), fork('Q', ['q'], 'r'), step('q', 'Q', leave('P')), step('r', 'Q'), J]],
  ['an escalation that leaves before it aborts', [P, step('a', 'P', 'tell'), step('tell', leave('no')), abort('no'), J]],
  ['a quorum that items may meet', [needing(5, fork('P', [each], 'J')), a, J]],
  ['item anywhere inside a for_each branch', [fork('P', [{ ...each, when: 'item.adult' }], 'J'), fork('a', [{ key: 'x', to_node_key: 'q', for_each: 'item.papers' }, { key: 'y', to_node_key: 'q', when: 'key == "k"' }], 'P'), step('q', rule('item.ok', 'a')), J]],
];

const finding = ([, nodes, code, path, hint, trace]: Row) => ({
  code,
  path,
  node_key: nodes[Number(/\d+/.exec(path))].node_key.normalize(),
  message: expect.stringMatching(/^\S.*[.?]$/),
  hint: expect.stringContaining(hint),
  ...(trace && { trace: trace.split(' ') }),
});

describe('one fault is one error', () => {
  test.each(ERRORS.map((row) => [row[0], row] as const))('%s', (_, row) => {
    const report = check(row[1]);
    expect(report.errors).toEqual([finding(row)]);
    expect(report.warnings.filter(({ code }) => code === 'node_unreachable')).toEqual([]);
    expect(ReportSchema.parse(report)).toEqual({ ...report, valid: false });
  });

  test('an exit to the join target in place of the return is both faults, with one cure', () => {
    const { errors } = check([P, step('a', 'J'), J]);
    expect(errors.map(({ code }) => code)).toEqual(['join_bypassed', 'branch_never_returns']);
    for (const { hint } of errors) expect(hint).toMatch(/^Set "to_node_key": "P" on exit "J" of "a"/);
  });

  test.each([[[]], [[step('s', 'J'), J]]])('no entry', (nodes) => {
    expect(validate(GraphSchema.parse({ nodes }))).toMatchObject({ errors: [{ code: 'entry_missing' }], warnings: [] });
  });

  test.each([
    ['a..b', 'a.b'],
    ['.a', 'a'],
    ['people[*].ok', 'people.*.ok'],
    ['checks.pass*', 'checks.*'],
    ['a. b', 'a.b'],
  ])('the protected path %s', (path, repaired) => {
    const { errors } = validate({ ...sketch([J]), protected_data: { [path]: ['officer'], [repaired]: [] } });
    expect(errors).toMatchObject([
      {
        code: 'invalid_protected_data',
        path: `protected_data["${path}"]`,
        hint: expect.stringContaining(`"${repaired}"`),
      },
    ]);
  });
});

describe('warnings', () => {
  test.each(WARNINGS.map((row) => [row[0], row] as const))('%s', (_, row) => {
    expect(check(row[1])).toMatchObject({ valid: true, errors: [], warnings: [finding(row)] });
  });

  test.each(CLEAN)('none for %s', (_, nodes) => {
    expect(check(nodes)).toMatchObject({ valid: true, errors: [], warnings: [] });
  });
});

test('independent faults come in one report', () => {
  const { errors } = check([
    needing(9, fork('P', ['a', 'b', 'c', 'gone'], 'J')),
    step('a', 'P', 'J', 'trap1', 'trap2'),
    step('b', 'b'),
    step('c', { to_node_key: 'P', when: '1 +' }),
    step('trap1'),
    step('trap2', 'trap2'),
    J,
  ]);
  expect(errors.map(({ code, node_key }) => `${code} ${node_key}`)).toEqual([
    'branch_target_missing P',
    'invalid_quorum P',
    'invalid_expression c',
    'join_bypassed a',
    'branch_never_returns P',
    'dead_end trap1',
    'dead_end trap2',
  ]);
});

test('joins lists each parallel node with the target of its join exit', () => {
  expect(check([fork('P', ['Q'], { label: 'wait' }, 'J'), fork('Q', ['q']), step('q', 'Q'), J]).joins).toEqual([
    { node: 'P', to: 'J' },
    { node: 'Q', to: null },
  ]);
});

describe('size', () => {
  const times = (count: number, make: (index: number) => any) => Array.from({ length: count }, (_, i) => make(i));
  const nested = (depth: number) => [
    ...times(depth, (i) => fork(`f${i}`, [`f${i + 1}`], i === 0 ? 'J' : `f${i - 1}`)),
    step(`f${depth}`, `f${depth - 1}`),
    J,
  ];
  const chain = (length: number) => [...times(length - 1, (i) => step(`n${i}`, `n${i + 1}`)), end(`n${length - 1}`)];
  const wide = (width: number) => [
    fork(
      'P',
      times(width, (i) => ({ key: `k${i}`, to_node_key: 'a' })),
      'J',
    ),
    a,
    J,
  ];

  test.each([
    ['nodes', chain, 5000, 'nodes'],
    ['branches', wide, 1000, 'nodes[0].parallel.branches'],
    ['nested forks', nested, 32, 'nodes[32]'],
  ])('the limit on %s', (_, make, most, path) => {
    expect(check(make(most)).errors).toEqual([]);
    expect(check(make(most + 1)).errors).toMatchObject([{ code: 'limit_exceeded', path }]);
  });

  test('2,000 nested forks are one error, or none if the limit allows them', () => {
    expect(check(nested(2000)).errors).toHaveLength(1);
    expect(check(nested(2000), { ...DEFAULT_LIMITS, forkDepth: 2000 }).errors).toEqual([]);
  });

  test('a fault at the end of 5,000 nodes is one error with the whole trace', () => {
    const { errors } = check(chain(5000).with(-1, step('n4999')));
    expect(errors).toMatchObject([{ code: 'dead_end', node_key: 'n4999', trace: { length: 5000 } }]);
  });

  test('a report says so when it cannot list every fault', () => {
    const { errors } = check([{ node_key: 's', exits: [{ to_node_key: 'J' }, ...times(6000, () => ({}))] }, J]);
    expect(errors).toHaveLength(5001);
    expect(errors.at(-1)?.code).toBe('limit_exceeded');
  });

  test('a wrong target does not make thousands of nodes unreachable', () => {
    const { errors, warnings } = check([step('s', 'elsewhere'), ...chain(4000)]);
    expect(errors).toMatchObject([{ hint: expect.stringContaining('nothing leads to "n0"') }]);
    expect(warnings).toMatchObject([{ node_key: 'n0' }]);
  });

  test('thousands of deep faults are all reported, in a report of linear size', () => {
    const spine = times(2400, (i) => step(`n${i}`, `n${i + 1}`, `trap${i}`, `typo${i}x`));
    const { errors } = check([...spine, end('n2400'), ...times(2400, (i) => step(`trap${i}`))]);
    expect(errors).toHaveLength(4800);
    expect(JSON.stringify(errors).length).toBeLessThan(4800 * 500);
  });
});
