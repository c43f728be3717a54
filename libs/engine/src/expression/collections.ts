import type { Json } from '../json.js';
import { CompileError, constant, expectKind, wrongKind, type Term } from './term.js';
import { Fault, isList, isMap, kindOf, OVER_BUDGET, Span, Timestamp, type Run, type Value } from './values.js';

const DURATION_IN_RESULT = new Fault('the result holds a duration, which is not JSON');

/** The results of `convert` on each item, or its first fault. */
function collect<T, R>(items: readonly T[], convert: (item: T) => R | Fault): R[] | Fault {
  const results: R[] = [];
  for (const item of items) {
    const result = convert(item);
    if (result instanceof Fault) return result;
    results.push(result);
  }
  return results;
}

export function listLiteral(text: string, items: readonly Term[]): Term {
  const values = items.map((item) => item.constant);
  if (values.every((value) => value !== undefined)) return constant(text, values);
  return {
    text,
    kind: 'list',
    evaluate: (run) => (run.pay(items.length) ? collect(items, (item) => item.evaluate(run)) : OVER_BUDGET),
  };
}

export function mapLiteral(text: string, entries: readonly (readonly [Term, Term])[]): Term {
  if (entries.some(([key]) => key.kind !== undefined && key.kind !== 'string' && key.kind !== 'number')) {
    throw new CompileError(`${text} has a key that is neither a string nor a number`, "Write {'name': value}.");
  }
  const evaluateEntry = ([keyTerm, valueTerm]: readonly [Term, Term], run: Run): [string, Value] | Fault => {
    const key = keyTerm.evaluate(run);
    if (key instanceof Fault) return key;
    if (typeof key !== 'string' && typeof key !== 'number') return wrongKind(keyTerm, kindOf(key), 'a key');
    const value = run.payForText(String(key).length) ? valueTerm.evaluate(run) : OVER_BUDGET;
    return value instanceof Fault ? value : [String(key), value];
  };
  return {
    text,
    kind: 'map',
    evaluate: (run) => {
      const pairs = run.pay(entries.length + 1) ? collect(entries, (pair) => evaluateEntry(pair, run)) : OVER_BUDGET;
      return pairs instanceof Fault ? pairs : Object.fromEntries(pairs);
    },
  };
}

export function collection(term: Term): (run: Run) => readonly Value[] | Readonly<Record<string, Value>> | Fault {
  expectKind(term, ['list', 'map'], 'Name a list or a map, such as data.travellers.');
  return (run) => {
    const value = term.evaluate(run);
    if (value instanceof Fault || isList(value) || isMap(value)) return value;
    return wrongKind(term, kindOf(value), 'a list or a map');
  };
}

/**
 * Pays for the whole value, since a small list can hold one large value many times. It pays as for its JSON text,
 * so that all the data that a session may hold fits in the budget. What holds no timestamp is shared, not copied.
 */
export function toJson(value: Value, run: Run): Json | Fault {
  if (!run.payForText(typeof value === 'string' ? value.length + 2 : 2)) return OVER_BUDGET;
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Timestamp) return new Date(value.ms).toISOString();
  if (value instanceof Span) return DURATION_IN_RESULT;
  const keys = isList(value) ? undefined : Object.keys(value);
  if (keys?.some((key) => !run.payForText(key.length))) return OVER_BUDGET;
  const members: readonly Value[] = Object.values(value);
  const converted = collect(members, (member) => toJson(member, run));
  if (converted instanceof Fault) return converted;
  if (converted.every((json, index) => json === members[index])) return value as Json;
  return keys ? Object.fromEntries(keys.map((key, index) => [key, converted[index] ?? null])) : converted;
}
