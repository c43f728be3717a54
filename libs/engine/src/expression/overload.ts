import type { Kind, Result, Run, Value, ValueOfKind } from './values.js';

/** One meaning of an operator or a function. The compiler and the evaluator both choose by `takes`. */
export interface Overload {
  takes: readonly Kind[];
  gives: Kind | undefined;
  /** Absent arguments are null. Reading string arguments once has already been paid for. */
  apply: (first: Value, second: Value, run: Run) => Result;
}

export type Overloads = ReadonlyMap<string, readonly Overload[]>;

export function unary<A extends Kind>(
  a: A,
  gives: Kind | undefined,
  apply: (value: ValueOfKind[A], run: Run) => Result,
): Overload {
  return { takes: [a], gives, apply: (value, _absent, run) => apply(value as ValueOfKind[A], run) };
}

export function binary<A extends Kind, B extends Kind>(
  a: A,
  b: B,
  gives: Kind,
  apply: (first: ValueOfKind[A], second: ValueOfKind[B], run: Run) => Result,
): Overload {
  return { takes: [a, b], gives, apply: apply as Overload['apply'] };
}
