import { collection } from './collections.js';
import { condition, constant, type Term } from './term.js';
import { Fault, isList, OVER_BUDGET, type Kind, type Result, type Run, type Value } from './values.js';

export const MACROS: readonly string[] = ['all', 'exists', 'exists_one', 'filter', 'map'];

/** Runs over the items of a list or the keys of a map, each of which it puts in `run.locals[slot]`. */
type Loop = (items: readonly Value[], slot: number, run: Run) => Result;

/** Like `&&` and `||` over all items: one that decides makes up for those that fail. */
function quantifier(deciding: boolean, predicate: Term): Loop {
  const test = condition(predicate);
  return (items, slot, run) => {
    let fault: Fault | undefined;
    for (const item of items) {
      if (!run.pay(1)) return OVER_BUDGET;
      run.locals[slot] = item;
      const holds = test(run);
      if (holds === deciding) return deciding;
      if (holds instanceof Fault) fault ??= holds;
    }
    return fault ?? !deciding;
  };
}

function selection(predicate: Term, transform?: Term): Loop {
  const test = condition(predicate);
  return (items, slot, run) => {
    const selected: Value[] = [];
    for (const item of items) {
      if (!run.pay(1)) return OVER_BUDGET;
      run.locals[slot] = item;
      const holds = test(run);
      if (holds instanceof Fault) return holds;
      if (!holds) continue;
      const value = transform ? transform.evaluate(run) : item;
      if (value instanceof Fault) return value;
      selected.push(value);
    }
    return selected;
  };
}

function loopOf(name: string, first: Term, second: Term | undefined): [Kind, Loop] {
  if (name === 'all' || name === 'exists') return ['boolean', quantifier(name === 'exists', first)];
  if (name === 'map') return ['list', second ? selection(first, second) : selection(constant('true', true), first)];
  const filter = selection(first);
  if (name === 'filter') return ['list', filter];
  const exactlyOne: Loop = (items, slot, run) => {
    const found = filter(items, slot, run);
    return found instanceof Fault ? found : isList(found) && found.length === 1;
  };
  return ['boolean', exactlyOne];
}

export function macro(text: string, name: string, over: Term, slot: number, first: Term, second?: Term): Term {
  const source = collection(over);
  const [kind, loop] = loopOf(name, first, second);
  return {
    text,
    kind,
    evaluate: (run) => {
      const value = run.pay(1) ? source(run) : OVER_BUDGET;
      const items = value instanceof Fault || isList(value) ? value : run.keysOf(value);
      return items instanceof Fault ? items : loop(items, slot, run);
    },
  };
}
