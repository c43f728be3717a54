import { binary, type Overload } from './overload.js';
import { compareDates, compareSpans } from './time.js';
import {
  entry,
  Fault,
  isList,
  isMap,
  kindOf,
  nameKind,
  OVER_BUDGET,
  Span,
  Timestamp,
  type Kind,
  type Result,
  type Run,
  type Value,
} from './values.js';

/** Two dates are ordered in time, since their zones may differ. */
function compareTexts(a: string, b: string): number {
  const order = compareDates(a, b);
  if (!(order instanceof Fault)) return order;
  return a === b ? 0 : a < b ? -1 : 1;
}

/** `holds` gets a number below, at or above zero. A string beside a timestamp is read as a date. */
export function ordering(holds: (order: number) => boolean): Overload[] {
  const verdict = (order: number | Fault): Result => (order instanceof Fault ? order : holds(order));
  const dates = (a: string | Timestamp, b: string | Timestamp): Result => verdict(compareDates(a, b));
  return [
    binary('number', 'number', 'boolean', (a, b) => holds(a - b)),
    binary('string', 'string', 'boolean', (a, b) => holds(compareTexts(a, b))),
    binary('timestamp', 'timestamp', 'boolean', dates),
    binary('string', 'timestamp', 'boolean', dates),
    binary('timestamp', 'string', 'boolean', dates),
    binary('duration', 'duration', 'boolean', (a, b) => verdict(compareSpans(a, b))),
  ];
}

/** Values of two kinds have no overload: if "18" merely differed from 18, `!=` would let bad data through. */
export function equality(wanted: boolean): Overload[] {
  const deep = (a: Value, b: Value, run: Run): boolean => same(a, b, run) === wanted;
  return [
    // It comes first, so two strings are equal only as text, even if they name the same instant.
    binary('string', 'string', 'boolean', (a, b) => (a === b) === wanted),
    ...ordering((order) => (order === 0) === wanted),
    binary('boolean', 'boolean', 'boolean', deep),
    binary('list', 'list', 'boolean', deep),
    binary('map', 'map', 'boolean', deep),
  ];
}

/** Once the budget is spent the answer means nothing, and the evaluation fails as a whole. */
function same(a: Value, b: Value | undefined, run: Run): boolean {
  if (!run.pay(1) || b === undefined) return false;
  if (typeof a === 'string') return run.payForText(a.length) && a === b;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((each, i) => same(each, b[i], run));
  if (a instanceof Timestamp) return b instanceof Timestamp && a.ms === b.ms;
  if (a instanceof Span) return b instanceof Span && compareSpans(a, b) === 0;
  if (!isMap(a) || !isMap(b)) return a === b;
  const keys = run.keysOf(a);
  const others = run.keysOf(b);
  if (keys instanceof Fault || others instanceof Fault || keys.length !== others.length) return false;
  return keys.every((key) => same(a[key] ?? null, entry(b, key), run));
}

function inList(value: Value, list: readonly Value[], run: Run): Result {
  const kind = kindOf(value);
  let comparable = list.length === 0;
  for (const candidate of list) {
    if (same(value, candidate, run)) return true;
    if (!run.pay(0)) return OVER_BUDGET;
    comparable ||= kindOf(candidate) === kind;
  }
  return comparable ? false : new Fault(`${nameKind(kind)} is looked for in a list that holds no ${kind}`);
}

const LIST_MEMBERS: readonly Kind[] = ['string', 'number', 'boolean', 'list', 'map', 'timestamp', 'duration'];

export const MEMBERSHIP: readonly Overload[] = [
  ...LIST_MEMBERS.map((kind) => binary(kind, 'list', 'boolean', inList)),
  binary('string', 'map', 'boolean', (key, map) => (entry(map, key) ?? null) !== null),
  binary('number', 'map', 'boolean', (key, map) => (entry(map, String(key)) ?? null) !== null),
];
