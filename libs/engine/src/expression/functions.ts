import { add, finite } from './arithmetic.js';
import { binary, unary, type Overload, type Overloads } from './overload.js';
import { timestampAt, toSpan, toTimestamp, wholeUnits } from './time.js';
import { Fault, OVER_BUDGET, type Result, type Run, type Value } from './values.js';

const DAY_MS = 86_400_000;
/** A search for a needle up to this long takes one pass over the text. */
const ONE_PASS_NEEDLE = 32;
const DECIMAL = /^[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const NOT_A_NUMBER = new Fault('the text is not a number');
const NOT_NUMBERS = new Fault('the list holds something other than numbers');
const NOT_STRINGS = new Fault('the list holds something other than strings');
const EMPTY_LIST = new Fault('the list is empty');

function toNumber(text: string, round: (value: number) => number): Result {
  return DECIMAL.test(text) ? finite(round(Number(text))) : NOT_A_NUMBER;
}

function search(gives: 'boolean' | 'list', find: (text: string, needle: string, run: Run) => Result): Overload {
  return binary('string', 'string', gives, (text, needle, run) =>
    run.payForText(text.length * Math.floor(needle.length / ONE_PASS_NEEDLE)) ? find(text, needle, run) : OVER_BUDGET,
  );
}

function split(text: string, separator: string, run: Run): Result {
  const parts = separator === '' ? [...text] : text.split(separator);
  return run.pay(parts.length) ? parts : OVER_BUDGET;
}

function join(list: readonly Value[], separator: string, run: Run): Result {
  if (!run.pay(list.length)) return OVER_BUDGET;
  if (!list.every((part) => typeof part === 'string')) return NOT_STRINGS;
  const characters = list.reduce((sum, part) => sum + part.length + separator.length, 0);
  return run.payForText(characters) ? list.join(separator) : OVER_BUDGET;
}

function fold(combine: (a: number, b: number) => number | Fault, ifEmpty: Result): Overload {
  return unary('list', 'number', (list, run) => {
    if (!run.pay(list.length)) return OVER_BUDGET;
    let total: number | undefined;
    for (const value of list) {
      if (typeof value !== 'number') return NOT_NUMBERS;
      const next = total === undefined ? value : combine(total, value);
      if (next instanceof Fault) return next;
      total = next;
    }
    return total ?? ifEmpty;
  });
}

function datePart(read: (date: Date) => number): Overload[] {
  return (['timestamp', 'string'] as const).map((kind) =>
    unary(kind, 'number', (value) => {
      const timestamp = toTimestamp(value);
      return timestamp instanceof Fault ? timestamp : read(new Date(timestamp.ms));
    }),
  );
}

function timePart(read: (date: Date) => number, unitMs: number): Overload[] {
  return [...datePart(read), unary('duration', 'number', (span) => wholeUnits(span, unitMs))];
}

function dayOfYear(date: Date): number {
  return (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS;
}

const SIZE: readonly Overload[] = [
  unary('list', 'number', (list) => list.length),
  unary('string', 'number', (text) => [...text].length),
  unary('map', 'number', (map, run) => {
    const { length } = Object.keys(map);
    return run.pay(length) ? length : OVER_BUDGET;
  }),
];

/** All that can be called as `name(value)`. */
export const FUNCTIONS: Overloads = new Map<string, readonly Overload[]>([
  ['size', SIZE],
  [
    'timestamp',
    [
      unary('string', 'timestamp', toTimestamp),
      unary('timestamp', 'timestamp', toTimestamp),
      unary('number', 'timestamp', (seconds) => timestampAt(seconds * 1000)),
    ],
  ],
  ['duration', [unary('string', 'duration', toSpan)]],
  [
    'int',
    [
      unary('number', 'number', Math.trunc),
      unary('string', 'number', (text) => toNumber(text, Math.trunc)),
      unary('timestamp', 'number', ({ ms }) => Math.floor(ms / 1000)),
    ],
  ],
  ['double', [unary('number', 'number', Number), unary('string', 'number', (text) => toNumber(text, Number))]],
  [
    'string',
    [
      ...(['string', 'number', 'boolean'] as const).map((kind) => unary(kind, 'string', String)),
      unary('timestamp', 'string', ({ ms }) => new Date(ms).toISOString()),
    ],
  ],
]);

/** All that can be called as `value.name(...)`, macros aside. */
export const METHODS: Overloads = new Map<string, readonly Overload[]>([
  ['size', SIZE],
  ['contains', [search('boolean', (text, needle) => text.includes(needle))]],
  ['startsWith', [binary('string', 'string', 'boolean', (text, start) => text.startsWith(start))]],
  ['endsWith', [binary('string', 'string', 'boolean', (text, end) => text.endsWith(end))]],
  ['lowerAscii', [unary('string', 'string', (text) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()))]],
  ['upperAscii', [unary('string', 'string', (text) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()))]],
  ['trim', [unary('string', 'string', (text) => text.trim())]],
  ['split', [search('list', split)]],
  ['join', [unary('list', 'string', (list, run) => join(list, '', run)), binary('list', 'string', 'string', join)]],
  ['sum', [fold(add, 0)]],
  ['min', [fold(Math.min, EMPTY_LIST)]],
  ['max', [fold(Math.max, EMPTY_LIST)]],
  ['getFullYear', datePart((date) => date.getUTCFullYear())],
  ['getMonth', datePart((date) => date.getUTCMonth())],
  ['getDate', datePart((date) => date.getUTCDate())],
  ['getDayOfMonth', datePart((date) => date.getUTCDate() - 1)],
  ['getDayOfWeek', datePart((date) => date.getUTCDay())],
  ['getDayOfYear', datePart(dayOfYear)],
  ['getHours', timePart((date) => date.getUTCHours(), 3_600_000)],
  ['getMinutes', timePart((date) => date.getUTCMinutes(), 60_000)],
  ['getSeconds', timePart((date) => date.getUTCSeconds(), 1000)],
]);
