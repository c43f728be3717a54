import { condition, type Term } from './term.js';
import { Fault, OVER_BUDGET } from './values.js';

/** `&&` (decided by false) and `||` (by true). As in all CEL, a side that decides makes up for one that fails. */
export function junction(text: string, deciding: boolean, leftTerm: Term, rightTerm: Term): Term {
  const left = condition(leftTerm);
  const right = condition(rightTerm);
  return {
    text,
    kind: 'boolean',
    evaluate: (run) => {
      if (!run.pay(1)) return OVER_BUDGET;
      const first = left(run);
      if (first === deciding) return deciding;
      const second = right(run);
      return second !== deciding && first instanceof Fault ? first : second;
    },
  };
}

export function negation(text: string, term: Term): Term {
  const test = condition(term);
  return {
    text,
    kind: 'boolean',
    evaluate: (run) => {
      const holds = run.pay(1) ? test(run) : OVER_BUDGET;
      return holds instanceof Fault ? holds : !holds;
    },
  };
}

export function choice(text: string, testTerm: Term, ifTrue: Term, ifFalse: Term): Term {
  const test = condition(testTerm);
  return {
    text,
    kind: ifTrue.kind === ifFalse.kind ? ifTrue.kind : undefined,
    evaluate: (run) => {
      const holds = run.pay(1) ? test(run) : OVER_BUDGET;
      return holds instanceof Fault ? holds : (holds ? ifTrue : ifFalse).evaluate(run);
    },
  };
}

/** `== null` and `!= null`: the one comparison in which a null is not a fault. */
export function nullTest(text: string, term: Term, wanted: boolean): Term {
  return {
    text,
    kind: 'boolean',
    evaluate: (run) => {
      const value = run.pay(1) ? term.evaluate(run) : OVER_BUDGET;
      return value instanceof Fault ? value : (value === null) === wanted;
    },
  };
}
