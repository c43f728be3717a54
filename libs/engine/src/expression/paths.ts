import { quote } from '../wording.js';
import { CompileError, expectKind, wrongKind, type Term } from './term.js';
import { entry, Fault, isList, isMap, kindOf, OVER_BUDGET, type Result, type Run, type Value } from './values.js';

/** `parent.name` and `parent[index]`. */
export function access(text: string, parent: Term, index: Term): Term {
  const byName = typeof index.constant === 'string';
  expectKind(parent, byName ? ['map'] : ['map', 'list'], 'Only maps have fields, and only lists have positions.');
  expectKind(index, ['string', 'number'], 'Index a map with a string and a list with a number.');
  const missing = new Fault(`${text} is missing`);

  const read = (container: Value, key: Result, run: Run): Result | undefined => {
    if (key instanceof Fault) return key;
    if (!run.pay(1)) return OVER_BUDGET;
    if (typeof key !== 'string' && typeof key !== 'number') return wrongKind(index, kindOf(key), 'a key');
    if (isMap(container)) return run.payForText(String(key).length) ? entry(container, String(key)) : OVER_BUDGET;
    if (typeof key === 'string') return wrongKind(parent, kindOf(container), 'a map');
    if (!isList(container)) return wrongKind(parent, kindOf(container), 'a list');
    return Number.isInteger(key) ? container[key] : new Fault(`${index.text} is not a whole number`);
  };

  const findParent = parent.find ?? parent.evaluate;
  return {
    text,
    kind: undefined,
    find: (run) => {
      const container = findParent(run) ?? undefined;
      return container === undefined || container instanceof Fault
        ? container
        : read(container, index.evaluate(run), run);
    },
    evaluate: (run) => {
      const container = parent.evaluate(run);
      if (container instanceof Fault) return container;
      const key = index.evaluate(run);
      const value = read(container, key, run);
      if (value !== undefined) return value;
      if (index.constant !== undefined) return missing;
      return new Fault(`${parent.text}[${typeof key === 'string' ? quote(key) : (key as number)}] is missing`);
    },
  };
}

/** `has(path)`. A null counts as missing, as it does in a merge patch. */
export function presence(text: string, [path, ...others]: readonly Term[]): Term {
  const find = path?.find;
  if (!find || others.length > 0) throw new CompileError(`${text} names no field`, 'Write has(data.name).');
  return {
    text,
    kind: 'boolean',
    evaluate: (run) => {
      const value = find(run) ?? null;
      return value instanceof Fault ? value : value !== null;
    },
  };
}
