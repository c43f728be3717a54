import { add, divide, multiply, remainder } from './arithmetic.js';
import { equality, MEMBERSHIP, ordering } from './comparison.js';
import { binary, unary, type Overload, type Overloads } from './overload.js';
import { shift, timeBetween } from './time.js';
import { OVER_BUDGET, Span } from './values.js';

const DATE_KINDS = ['timestamp', 'string'] as const;

export const OPERATORS: Overloads = new Map<string, readonly Overload[]>([
  ['==', equality(true)],
  ['!=', equality(false)],
  ['<', ordering((order) => order < 0)],
  ['<=', ordering((order) => order <= 0)],
  ['>', ordering((order) => order > 0)],
  ['>=', ordering((order) => order >= 0)],
  ['in', MEMBERSHIP],
  [
    '+',
    [
      binary('number', 'number', 'number', add),
      binary('string', 'string', 'string', (a, b) => a + b),
      binary('list', 'list', 'list', (a, b, run) => (run.pay(a.length + b.length) ? [...a, ...b] : OVER_BUDGET)),
      binary('duration', 'duration', 'duration', (a, b) => new Span(a.months + b.months, a.ms + b.ms)),
      ...DATE_KINDS.flatMap((kind) => [
        binary(kind, 'duration', 'timestamp', (date, span) => shift(date, span, 1)),
        binary('duration', kind, 'timestamp', (span, date) => shift(date, span, 1)),
      ]),
    ],
  ],
  [
    '-',
    [
      unary('number', 'number', (value) => 0 - value),
      binary('number', 'number', 'number', (a, b) => add(a, -b)),
      binary('duration', 'duration', 'duration', (a, b) => new Span(a.months - b.months, a.ms - b.ms)),
      ...DATE_KINDS.flatMap((kind) => [
        binary(kind, 'duration', 'timestamp', (date, span) => shift(date, span, -1)),
        ...DATE_KINDS.map((other) => binary(kind, other, 'duration', timeBetween)),
      ]),
    ],
  ],
  ['*', [binary('number', 'number', 'number', multiply)]],
  ['/', [binary('number', 'number', 'number', divide)]],
  ['%', [binary('number', 'number', 'number', remainder)]],
]);
