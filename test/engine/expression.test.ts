import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compileExpression } from '../../libs/engine/src/expression/index.js';

const NOW = Date.parse('2027-01-31T23:30:00Z');
const DATA = {
  age: 18,
  n: 7,
  i: 1,
  text: '18',
  kind: 'business',
  yes: true,
  nothing: null,
  list: [10, 20, 30],
  amounts: [0.1, 0.2, 100.1],
  people: [
    { id: 'anna', adult: true },
    { id: 'ben', adult: false },
  ],
  checks: { ben: { ok: false }, anna: { ok: true }, 7: { ok: true } },
  expires: '2027-07-31',
  born: '2009-01-31',
  constructor: 'ordinary',
  größe: 1,
};

function compile(source, expects = 'boolean', inForEach = true) {
  return compileExpression(source, { expects, inForEach } as any) as any;
}

function evaluate(source, data: any = DATA, expects = 'boolean') {
  const { expression, error } = compile(source, expects);
  if (error) throw new Error(`${source} does not compile: ${error}`);
  return expression.evaluate({ data, now: NOW, item: DATA.people[0], key: 'anna' });
}

function holds(sources: string[]) {
  test.each(sources)('%s', (source) => {
    expect(evaluate(source)).toMatchObject({ value: true });
    expect(evaluate(`!(${source})`)).toMatchObject({ value: false });
  });
}

describe('there is one kind of number', () => {
  holds([
    'data.age == 18 && data.age == 18.0 && data.age != 19',
    'data.n + 1 == 8 && data.n - 0.5 == 6.5 && data.n * 2 == 14 && -data.n == -7',
    'data.n % 2 == 1',
    '7 / 2 == 3.5 && int(data.n / 2) == 3',
    'size(data.list) > 1.5',
    'data.n in [1, 7] && !(data.n in [1, 2]) && !(data.n in [])',
    'data.list[data.i] == 20',
    'data.amounts[0] + data.amounts[1] == 0.3 && data.amounts[2] - 100 == 0.1 && data.amounts[0] * 3 == 0.3',
    'data.amounts.sum() == 100.4 && data.list.min() == 10 && data.list.max() == 30 && [].sum() == 0',
    'int(data.text) == 18 && double("1.5") == 1.5 && string(data.age) == data.text',
    'data.checks[data.n].ok && data.n in data.checks',
  ]);
});

describe('strings, lists and maps', () => {
  holds([
    "data.kind.startsWith('bus') && data.kind.endsWith('ness') && data.kind.contains('sin')",
    "' Äb '.trim().upperAscii() == 'ÄB' && 'ÄB'.lowerAscii() == 'Äb'",
    "size('a😀') == 2 && 'a,b'.split(',') == ['a', 'b'] && ['a', 'b'].join('-') + '!' == 'a-b!'",
    "data.kind < 'c' && data['größe'] == 1",
    "data.list + [40] == [10, 20, 30, 40] && {'a': [1], 'b': 2} == {'b': 2, 'a': [1]} && {'a': 1} != {'b': 1}",
    'data.people.exists(p, p.adult) && !data.people.all(p, p.adult) && data.people.exists_one(p, p.adult)',
    "data.people.map(p, p.adult, p.id) == ['anna'] && data.list.filter(x, x > 10).map(x, x / 10) == [2, 3]",
    'data.list.all(x, data.list.exists(y, y == x) && [1].all(x, x == 1) && x >= 10)',
    "data.checks.map(k, k) == ['7', 'anna', 'ben']",
    "(data.yes ? 'a' : 'b') == 'a'",
    'item.adult && data.checks[key].ok',
  ]);
});

describe("names from JavaScript's prototypes are ordinary keys", () => {
  holds([
    "data.constructor == 'ordinary'",
    "!has(data.toString) && !has(data.checks.constructor) && !('__proto__' in data)",
    "{'__proto__': 1}['__proto__'] == 1",
    '[1].all(constructor, constructor == 1)',
  ]);
});

const DATE_FACTS = [
  "now == timestamp('2027-01-31T23:30:00Z') && now == '2027-02-01T01:30:00+02:00'",
  "now == '2027-01-31T23:30' && now == '2027-01-31 23:30:00.000000'",
  "data.expires > now && now > '2027-01-31' && now < '2027-02-01'",
  "now + duration('P1M') == '2027-02-28T23:30:00Z' && now + duration('-P2M') == '2026-11-30T23:30:00Z'",
  "data.expires >= now + duration('P5M') && !(data.expires >= now + duration('P6M'))",
  "data.expires - duration('P1Y') < now",
  "now - data.born >= duration('P18Y') && now - data.born < duration('P18Y1D')",
  "duration('1h30m') == duration('PT90M') && duration('500ms') < duration('1s') && duration('P1Y') > duration('P6M')",
  "(now - '2027-01-31').getHours() == 23 && timestamp(int(now)) == now && string(now) == '2027-01-31T23:30:00.000Z'",
  'now.getFullYear() == 2027 && now.getMonth() == 0 && now.getDate() == 31 && now.getDayOfMonth() == 30',
  'now.getDayOfWeek() == 0 && now.getDayOfYear() == 30 && now.getHours() == 23 && now.getMinutes() == 30',
  "'2027-01-01T10:00:00+02:00' < '2027-01-01T09:00:00Z' && '2027-01-01' != '2027-01-01T00:00:00Z'",
];

describe('dates', () => {
  holds(DATE_FACTS);

  // A process reads its zone once, so this needs one of its own, on the built engine.
  test.each(['Pacific/Kiritimati', 'America/St_Johns'])('mean the same on a host in %s', (TZ) => {
    const script = `
      import { compileExpression } from './dist/libs/engine/src/expression/index.js';
      const [sources, scope] = JSON.parse(process.argv[1]);
      const values = sources.map((s) => compileExpression(s, { expects: 'boolean' }).expression.evaluate(scope).value);
      console.log(JSON.stringify({ shifted: new Date(scope.now).getTimezoneOffset() !== 0, values }));`;
    const args = ['--input-type=module', '-e', script, JSON.stringify([DATE_FACTS, { data: DATA, now: NOW }])];
    const output = execFileSync(process.execPath, args, { env: { TZ }, encoding: 'utf8' });
    expect(JSON.parse(output)).toEqual({ shifted: true, values: DATE_FACTS.map(() => true) });
  });
});

describe('what cannot be known is an error, and so is its negation', () => {
  test.each([
    ['data.absent', 'data.absent is missing'],
    ["data.absent != 'a'", 'data.absent is missing'],
    ['data.absent == null', 'data.absent is missing'],
    ['data.absent.deep.er > 1', 'data.absent is missing'],
    ['data.checks[data.kind].ok', 'data.checks["business"] is missing'],
    ['data.list[data.n] > 0', 'data.list[7] is missing'],
    ['data.list[-1] > 0', 'data.list[-1] is missing'],
    ['data.list[0.5] > 0', 'not a whole number'],
    ['data.list.length > 0', 'data.list is a list, not a map'],
    ['data.nothing', 'data.nothing is null, not a boolean'],
    ["data.nothing != 'a'", 'data.nothing (null)'],
    ['data.nothing == data.nothing', 'data.nothing (null)'],
    ["data.nothing in ['a']", 'data.nothing (null)'],
    ['data.kind', 'data.kind is a string, not a boolean'],
    ['data.text != 18', 'data.text (a string) and 18 (a number)'],
    ["data.yes != 'true'", 'data.yes (a boolean)'],
    ['data.text in [18, 19]', 'a list that holds no string'],
    ['data.kind > now', 'not a date'],
    ["data.born + '0' > now", 'not a date'],
    ['data.n / (data.n - 7) > 0', 'divides by zero'],
    ['data.n * 1e308 > 0', 'too large'],
    ['int(data.kind) > 0', 'not a number'],
    ['data.people.sum() > 0', 'other than numbers'],
    ['data.list.filter(x, x < 0).max() > 0', 'the list is empty'],
    ['timestamp(data.n * 1e15) > now', 'outside the years'],
    ['data.absent && true', 'data.absent is missing'],
    ['false || data.absent', 'data.absent is missing'],
    ['data.absent ? true : true', 'data.absent is missing'],
    ['data.people.all(p, p.cleared)', 'p.cleared is missing'],
    ['size(data.people.filter(p, p.cleared)) == 0', 'p.cleared is missing'],
    ['has(data.kind.part)', 'data.kind is a string, not a map'],
    ['has(data.checks[data.absent])', 'data.absent is missing'],
  ])('%s', (source, cause) => {
    expect(evaluate(source).error).toContain(cause);
    expect(evaluate(`!(${source})`).error).toContain(cause);
  });

  describe('unless the rest decides, or the author asks', () => {
    holds([
      '(data.absent || true) && (true || data.absent) && !(data.absent && false)',
      'data.people.exists(p, p.adult ? p.absent : true)',
      'has(data.checks.anna.ok) && has(data.checks[key].ok) && has(data.checks.ben.ok) && has(data.list[2])',
      '!has(data.absent.deep.er) && !has(data.checks[data.kind].ok) && !has(data.list[3])',
      "!has(data.nothing) && !has(data.nothing.deep) && !('nothing' in data)",
      'data.nothing == null && null != data.kind',
    ]);
  });
});

describe('a collection', () => {
  test.each([
    ['data.people.filter(p, p.adult)', [{ id: 'anna', adult: true }]],
    ['[1, 2 + 1]', [1, 3]],
    ['data.checks', DATA.checks],
    ["{key: {'due': now}}", { anna: { due: '2027-01-31T23:30:00.000Z' } }],
  ])('%s is plain JSON', (source, value) => {
    expect(evaluate(source, DATA, 'collection').value).toEqual(value);
  });

  test.each([
    ['data.kind', 'data.kind is a string, not a list or a map'],
    ['data.nothing', 'data.nothing is null, not a list or a map'],
    ["[duration('1h')]", 'the result holds a duration, which is not JSON'],
  ])('%s is an error', (source, error) => {
    expect(evaluate(source, DATA, 'collection').error).toBe(error);
  });
});

describe('the step budget', () => {
  const large = {
    list: Array.from({ length: 1000 }, (_, i) => i),
    words: Array.from({ length: 1000 }, () => 'a'),
    map: Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`k${i}`, i])),
    text: 'a'.repeat(200_000),
  };

  test.each([
    ['nested macros', 'data.list.all(a, data.list.all(b, data.list.all(c, true)))', 'boolean'],
    ['a part that another would make up for', 'data.list.all(a, data.list.all(b, true)) || true', 'boolean'],
    ['a search in each turn of a loop', 'data.list.all(a, a in data.list)', 'boolean'],
    ['a comparison in each turn of a loop', 'data.list.all(a, data.map == data.map)', 'boolean'],
    ['a count in each turn of a loop', 'data.list.all(a, size(data.map) > 0)', 'boolean'],
    ['a long needle', "data.text.contains('b' + data.text)", 'boolean'],
    ['a long separator', 'size(data.words.join(data.text)) > 0', 'boolean'],
    ['a string that doubles', `['ab']${'.map(s, s + s)'.repeat(40)}`, 'collection'],
    ['a list that doubles', `[[1]]${'.map(l, l + l)'.repeat(40)}`, 'collection'],
    ['a tree that doubles', `[1]${'.map(t, [t, t])'.repeat(40)}`, 'collection'],
    ['one large value many times', 'data.list.map(a, data.text)', 'collection'],
  ])('stops %s', (_name, source, expects) => {
    expect(evaluate(source, large, expects)).toEqual({ error: 'it takes more than 100000 steps', cost: 100_000 });
  });

  test('the cost grows with the work, and is the same each time', () => {
    const { expression } = compile('data.list.all(x, x >= 0)');
    const cost = (length) => expression.evaluate({ data: { list: large.list.slice(0, length) }, now: NOW }).cost;
    expect([cost(10), cost(1000), cost(10)]).toEqual([23, 2003, 23]);
  });
});

describe('compiling', () => {
  test.each([
    ['data.a = 1', 'at character 8', '==, not ='],
    ['data.a and data.b', 'at character 8', '&&'],
    ['data.a >', 'Unexpected token', 'Write CEL'],
    ['data.list.all(x => x)', 'at character', 'variable first'],
    ['data.größe > 1', 'at character', 'brackets'],
    ['dat.a', 'Unknown variable "dat"', 'nearest name is "data"'],
    ['amount > 1', 'Unknown variable "amount"', 'data.amount'],
    ['item.adult', 'only in a for_each branch', 'for_each'],
    ['data.checks[key]', 'only in a for_each branch', 'for_each'],
    ['data.list.all(x, true) && x', 'Unknown variable "x"', 'data.x'],
    ['data.n + 1', 'is a number, not a boolean', 'compare'],
    ["size(data.a) == 'a'", '== does not apply to', 'number and number'],
    ["data.a.matches('(a+)+$')", 'unbounded time', 'contains()'],
    ["data.a.startswith('a')", 'Unknown function "startswith"', 'x.startsWith()'],
    ['constructor(1)', 'Unknown function', 'Functions:'],
    ['now() > data.a', 'not a function', 'no brackets'],
    ["now.getHours('Europe/Paris') > 9", 'does not apply', 'UTC'],
    ["now + duration('6 months') > now", 'not a duration such as "P6M"', 'Correct it'],
    ["now > timestamp('2027-02-30')", 'not a date', 'Correct it'],
    ["now > '30/06/2027'", 'not a date', 'Correct it'],
    ["duration('P1M') > duration('P30D')", 'no fixed length', 'Correct it'],
    ['has(data)', 'names no field', 'has(data.name)'],
    ['data.list.all(true)', 'needs a variable', 'all(x,'],
    ['data.id == 9007199254740993', 'too large to be exact', 'strings'],
    ["data.a == b'x'", 'not a JSON value', 'plain'],
    [`${'('.repeat(100)}true${')'.repeat(100)}`, 'nested too deeply', 'Split'],
    [`${'!'.repeat(9_990)}true`, 'too many parts', 'Split'],
    [' '.repeat(10_001), 'longer than 10000', 'Split'],
  ])('refuses case %#', (source, error, hint) => {
    expect(compile(source, 'boolean', false)).toEqual({
      error: expect.stringContaining(error),
      hint: expect.stringContaining(hint),
    });
  });

  test('a for_each must be able to give a collection', () => {
    expect(compile('data.n > 1', 'collection').error).toBe('data.n > 1 is a boolean, not a list or a map');
  });

  test('it lists the variables that are read, and a macro can hide one', () => {
    expect([...compile('data.a[key] > now').expression.uses]).toEqual(['data', 'key', 'now']);
    expect([...compile('data.list.all(item, item > 0)').expression.uses]).toEqual(['data']);
  });

  test('no expression throws, whatever it is made of', () => {
    const atoms = ['now', 'item', 'key', 'null', '0', '2.5', "''", "'P1M'", "duration('P1M')", '[]', '{}', 'data'];
    const leaf = fc.constantFrom(
      ...atoms,
      ...['n', 'list', 'checks', 'born', 'yes', 'nothing'].map((k) => `data.${k}`),
    );
    const shapes = [
      ...['+', '-', '*', '/', '%', '==', '<', 'in', '&&', '||'].map((op) => `(A ${op} B)`),
      ...['size', 'int', 'string', 'timestamp', 'duration', 'has', '-', '!'].map((name) => `${name}(A)`),
      ...['[B]', '.join(B)', '.split(B)', '.sum()', '.getHours()', '.map(x, B)', '.all(x, B)'].map(
        (end) => `(A)${end}`,
      ),
      '[A, B]',
      '{A: B}',
    ];
    const combine = (part) =>
      fc
        .tuple(fc.constantFrom(...shapes), part, part)
        .map(([shape, a, b]) => shape.replace(/[AB]/g, (m) => `${m === 'A' ? a : b}`));
    fc.assert(
      fc.property(combine(fc.oneof(leaf, combine(leaf))), (source) => {
        const { expression, hint } = compile(`[${source}]`, 'collection');
        if (!expression) return hint.length > 0;
        const { value, error } = expression.evaluate({ data: DATA, now: NOW, item: null, key: 1 });
        return error !== undefined || !/NaN|Infinity|undefined/.test(String(value));
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});

test('every example on the page about expressions gives what the page says', () => {
  const page = readFileSync('docs/expressions.md', 'utf8');
  const data = JSON.parse(/```json\n(.*?)```/s.exec(page)![1]);
  const rows = [...page.matchAll(/^\| `(.+?)` +\| (true|false|error)\b/gm)];
  expect(rows.length).toBeGreaterThan(20);
  for (const [, written, expected] of rows) {
    const source = written.replaceAll('\\|', '|');
    expect([source, String(evaluate(source, data).value ?? 'error')]).toEqual([source, expected]);
  }
});
