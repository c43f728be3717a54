import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { DEFAULT_LIMITS } from '#engine';
import { readStorylineText } from '#storyline-file';

const example = (name: string) => readFileSync(new URL(`../../examples/${name}`, import.meta.url), 'utf8');
const lines = (...texts: string[]) => `${texts.join('\n')}\n`;
const ENTRY = '  - { node_key: s, flags: { is_entry: true, is_terminal: true } }';

describe.each(['visa.yaml', 'mortgage.yaml', 'onboarding.json'])('examples/%s', (name) => {
  const text = example(name);
  const clean = readStorylineText(text);

  test('is valid, with no warnings', () => {
    expect(clean.report).toMatchObject({ valid: true, warnings: [] });
  });

  test.each([
    ['a BOM', `\uFEFF${text}`],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['CR', text.replaceAll('\n', '\r')],
    ['spaces at line ends', text.replaceAll('\n', '  \n')],
  ])('reads the same with %s', (_, variant) => {
    const read = readStorylineText(variant);
    expect(read.storyline).toEqual(clean.storyline);
    expect(read.locate('nodes[2].node_key')).toEqual(clean.locate('nodes[2].node_key'));
  });

  test.each(['\t', ''])('reads the same as JSON indented by %j', (indent) => {
    expect(readStorylineText(JSON.stringify(clean.value, null, indent)).storyline).toEqual(clean.storyline);
  });
});

test('JSON gives what JSON.parse gives', () => {
  const metadata = String.raw`{"a":"\/ \ud83d\ude42 \u00e9 # *x: \"\\","<<":{"b":1},"n":[1E3,-0.5,0,null,true],"":{}}`;
  const text = `{"nodes":[{"node_key":"護照","metadata":${metadata}}]}`;
  expect(readStorylineText(text).value).toEqual(JSON.parse(text));
});

test('findings point at their field, in a storyline and in a bare graph', () => {
  const nodes = [
    'nodes:',
    '  - node_key: начало',
    '    flags: { is_entry: true }',
    '    exits:',
    '      - to_node_key: конец',
  ];
  const bare = readStorylineText(lines(...nodes));
  expect(bare.storyline).toBeUndefined();
  expect(bare.report.errors).toMatchObject([{ code: 'exit_target_missing', line: 5, column: 9 }]);

  const whole = readStorylineText(
    lines('agent_name: A', 'key: k', 'name: N', 'graph:', ...nodes.map((it) => `  ${it}`)),
  );
  expect(whole.report.errors).toMatchObject([{ path: 'nodes[0].exits[0].to_node_key', line: 9, column: 11 }]);
  expect(whole.locate('graph.nodes[0].flags')).toEqual({ line: 7, column: 7 });
  expect(whole.locate('nodes[0].parallel.branches')).toEqual({ line: 6, column: 7 });
});

// prettier-ignore
test.each([
  ['a misspelt field', lines('nodes:', '  - node_key: a', '    exit: []'), 'invalid_request', 3, 5, '"exits"'],
  ['a missing field', lines('nodes:', '  - title: a'), 'invalid_request', 2, 5, 'node_key is missing'],
  ['a number as a key', lines('nodes:', '  - node_key: 1.0'), 'invalid_request', 2, 5, 'quotes to make it text: "1.0"'],
  ['yes as a flag', lines('nodes:', '  - node_key: a', '    flags: { is_entry: yes }'), 'invalid_request', 3, 14, 'true or false'],
  ['an empty text', '', 'invalid_request', 1, 1, 'empty'],
  ['a reserved name', lines('nodes:', '  - node_key: a', '    metadata: { __proto__: { x: 1 } }'), 'invalid_request', 3, 17, 'reserved'],
  ['a malformed protected path', lines('nodes:', ENTRY, 'protected_data:', '  ok: []', '  a..b: []'), 'invalid_protected_data', 5, 3, '"a.b"'],
  ['a YAML key twice', lines('nodes:', '  - node_key: a', '    node_key: b'), 'invalid_syntax', 3, 5, 'given twice'],
  ['a JSON key twice', '{"nodes": [], "nodes": []}', 'invalid_syntax', 1, 15, 'given twice'],
  ['a JSON key with no value', '{"nodes": [{"node_key": "a", "exits": [{"to_node_key": }]}]}', 'invalid_syntax', 1, 41, 'no value'],
  ['a missing comma', '{\n  "nodes": []\n  "x": 1\n}', 'invalid_syntax', 3, 3, 'comma'],
  ['JSON cut short', '{"nodes": [', 'invalid_syntax', 1, 12, 'bracket'],
  ['a comment in JSON', '// visa\n{"nodes": []}', 'invalid_syntax', 1, 1, 'no comments'],
  ['a code fence', lines('```yaml', 'nodes: []', '```'), 'invalid_syntax', 1, 1, 'code fence'],
  ['a no-break space', lines('key:\u00a0k', 'name: N'), 'invalid_syntax', 1, 1, 'no-break space'],
  ['tabs in YAML', lines('graph:', '\tnodes:', '\t\t- node_key: a'), 'invalid_syntax', 2, 1, 'with spaces'],
  ['a colon in bare text', lines('nodes:', '  - task: Say: hello'), 'invalid_syntax', 2, 11, 'needs quotes'],
  ['a negation that YAML would drop', lines('when: ! data.ok'), 'invalid_syntax', 1, 9, 'in quotes'],
  ['two documents', lines('nodes: []', '---', 'nodes: []'), 'invalid_syntax', 2, 1, 'one storyline'],
  ['an alias inside itself', lines('nodes: &all', '  - *all'), 'invalid_syntax', 2, 5, 'anchor'],
  ['a merge of text', lines('<<: text'), 'invalid_syntax', 1, 1, 'only objects'],
])('%s is one error with its place and cure', (_, text, code, line, column, words) => {
  const { errors } = readStorylineText(text).report;
  expect(errors).toMatchObject([{ code, line, column }]);
  expect(`${errors[0].message} ${errors[0].hint}`).toContain(words);
});

test('no and on stay text, and keys keep their spelling, even under a YAML 1.1 directive', () => {
  const text = lines(
    '%YAML 1.1',
    '---',
    'nodes:',
    '  - { node_key: no, title: on, metadata: { 1.0: 2027-01-01, no: 1 } }',
  );
  expect(readStorylineText(text).graph?.nodes).toEqual([
    { node_key: 'no', title: 'on', metadata: { '1.0': '2027-01-01', no: 1 } },
  ]);
});

test('merge keys fill in what an object does not say itself, and findings point at the source', () => {
  const read = readStorylineText(
    lines(
      'nodes:',
      '  - &first { node_key: a, title: A, task: T }',
      '  - &second { node_key: b, title: B, type: step }',
      '  - node_key: c',
      '    <<: [*first, *second]',
    ),
  );
  expect(read.graph?.nodes[2]).toEqual({ node_key: 'c', title: 'A', task: 'T', type: 'step' });
  expect(read.locate('nodes[2].type').line).toBe(3);
});

test('a small value may be repeated a thousand times', () => {
  const uses = Array.from({ length: 1000 }, (_, i) => `  - { node_key: n${i}, flags: *end }`);
  const text = lines('nodes:', '  - { node_key: s, flags: &end { is_terminal: true } }', ...uses);
  expect(readStorylineText(text).graph?.nodes).toHaveLength(1001);
});

test.each([
  ['aliases', (i: number) => `[*a${i}, *a${i}, *a${i}]`],
  ['merges', (i: number) => `{ x: { <<: *a${i} }, y: { <<: *a${i} } }`],
])('%s that multiply are refused', (_, repeat) => {
  const levels = Array.from({ length: 60 }, (_, i) => `a${i + 1}: &a${i + 1} ${repeat(i)}`);
  const { errors } = readStorylineText(lines('a0: &a0 { k: v }', ...levels)).report;
  expect(errors).toMatchObject([{ code: 'invalid_syntax', message: expect.stringContaining('Aliases repeat') }]);
});

test.each([300, 1500, 100_000])('%d levels of nesting are refused', (depth) => {
  const text = `{"nodes": [{"node_key": "a", "metadata": {"x": ${'['.repeat(depth)}${']'.repeat(depth)}}}]}`;
  expect(readStorylineText(text).report.errors).toMatchObject([{ message: expect.stringContaining('nested') }]);
});

test('a storyline that is too large to publish is not valid', () => {
  const { report } = readStorylineText(example('visa.yaml'), { ...DEFAULT_LIMITS, storylineBytes: 1000 });
  expect(report).toMatchObject({ valid: false, errors: [{ code: 'limit_exceeded' }] });
});
