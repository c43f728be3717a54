import type { Overload } from './overload.js';
import { CompileError, constant, type Term } from './term.js';
import { toTimestamp } from './time.js';
import { Fault, kindOf, nameKind, OVER_BUDGET, Run, type Kind, type Result, type Value } from './values.js';

const ALWAYS_FAILS = 'This part fails whatever the data is. Correct it.';

function textLength(value: Value): number {
  return typeof value === 'string' ? value.length : 0;
}

function misfit(name: string, args: readonly Term[], kinds: readonly (Kind | undefined)[]): string {
  const named = args.map(({ text }, i) => (kinds[i] ? `${text} (${nameKind(kinds[i])})` : text));
  return `${name} does not apply to ${named.join(' and ') || 'nothing'}`;
}

function usage(name: string, overloads: readonly Overload[]): string {
  if (name.startsWith('get')) return `${name} takes no argument, and reads a date in UTC.`;
  return `${name} applies to: ${overloads.map(({ takes }) => takes.join(' and ')).join('; ')}.`;
}

/** A string beside a timestamp or a duration is a date, so `now > '30/06/2027'` could never be evaluated. */
function checkDateLiterals(args: readonly Term[]): void {
  if (!args.some(({ kind }) => kind === 'timestamp' || kind === 'duration')) return;
  for (const arg of args) {
    const date = typeof arg.constant === 'string' && toTimestamp(arg.constant);
    if (date instanceof Fault) throw new CompileError(`${arg.text}: ${date.message}`, ALWAYS_FAILS);
  }
}

/** An operator, a function or a method. On constants it runs now, so that `duration('6 months')` does not compile. */
export function call(text: string, name: string, overloads: readonly Overload[], args: readonly Term[]): Term {
  const known = args.map(({ kind }) => kind);
  const fitting = overloads.filter(
    ({ takes }) => takes.length === args.length && takes.every((kind, i) => kind === (known[i] ?? kind)),
  );
  const [first, second] = args;
  if (!first || !fitting[0]) throw new CompileError(misfit(name, args, known), usage(name, overloads));

  checkDateLiterals(args);

  const evaluate = (run: Run): Result => {
    const a = first.evaluate(run);
    if (a instanceof Fault) return a;
    const b = second ? second.evaluate(run) : null;
    if (b instanceof Fault) return b;
    if (!run.pay(1) || !run.payForText(textLength(a) + textLength(b))) return OVER_BUDGET;
    const kindA = kindOf(a);
    const kindB = second && kindOf(b);
    for (const { takes, apply } of fitting) {
      if (takes[0] !== kindA || takes[1] !== kindB) continue;
      const result = apply(a, b, run);
      return result instanceof Fault ? new Fault(`${text}: ${result.message}`) : result;
    }
    return new Fault(misfit(name, args, [kindA, kindB]));
  };

  const { gives } = fitting[0];
  const kind = fitting.every((overload) => overload.gives === gives) ? gives : undefined;
  // Strings and lists can grow, so they are left to the evaluation, which has one budget for all its parts.
  if (kind === 'string' || kind === 'list' || args.some((arg) => arg.constant === undefined)) {
    return { text, kind, evaluate };
  }
  const value = evaluate(new Run({ data: {}, now: 0 }));
  if (value instanceof Fault) throw new CompileError(value.message, ALWAYS_FAILS);
  return constant(text, value);
}
