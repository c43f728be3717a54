import { expect, test } from '@jest/globals';
import { toMermaid, validate } from '#engine';
import { abort, end, fork, leave, needing, sketch, step } from '../support/sketch.js';

const drawn = (nodes: any[]) =>
  toMermaid(sketch(nodes))
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('classDef'));

test('branches run from a fork to its join, and a way back from after the join goes to the fork', () => {
  const nodes = [
    needing(1, fork('P', [{ key: 'k', label: 'Bank', to_node_key: 'a', when: 'data.rich' }], 'R', leave('W'))),
    { ...step('a', { label: 'ok', to_node_key: 'P' }, { label: 'later' }), title: 'Check' },
    step('R', 'end', { to_node_key: 'P', redo: ['k'] }),
    end('end'),
    abort('W'),
  ];
  expect(validate(sketch(nodes)).valid).toBe(true);
  expect(drawn(nodes)).toEqual([
    'flowchart TD',
    'n0[/"P"\\]:::fork',
    'n0_join[\\"join: any 1"/]:::fork',
    'n1["Check<br>(a)"]',
    'n2["R"]',
    'n3(["end"]):::completed',
    'n4(["W"]):::aborted',
    'start((start)) --> n0',
    'n0_join ==> n2',
    'n0 -.->|"(leaves the fork)"| n4',
    'n0 ==>|"Bank<br>if data.rich"| n1',
    'n1 -->|"ok"| n0_join',
    'n1 -->|"later"| n1',
    'n2 --> n3',
    'n2 -->|"redo k"| n0',
  ]);
});

test('text cannot close its label or become markup', () => {
  const title = '"]; click <b>`x`</b>\n%%{init}%% | #35; 護照';
  expect(drawn([{ ...end('a'), title }])[1]).toBe(
    'n0(["#34;#93;#59; click #60;b#62;#96;x#96;#60;/b#62; #37;#37;#123;init#125;#37;#37; #124; #35;35#59; 護照<br>(a)"]):::completed',
  );
});

test('a graph with errors is drawn, with its missing nodes marked', () => {
  const lines = drawn([fork('P', ['gone', { key: 'k' }], 'lost'), step('P')]);
  expect(lines).toContain('n1["P"]');
  expect(lines.filter((line) => line.endsWith(':::missing'))).toEqual([
    'n0_join ==> n0_0_join["lost<br>(no such node)"]:::missing',
    'n0 ==>|"gone"| n0_0_branch["gone<br>(no such node)"]:::missing',
    'n0 ==>|"k"| n0_1_branch["(no such node)"]:::missing',
  ]);
});
