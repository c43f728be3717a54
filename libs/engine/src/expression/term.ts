import { Fault, kindOf, nameKind, type Kind, type Result, type Run, type Value } from './values.js';

const LONGEST_TEXT = 80;

/** A compiled part of an expression. */
export interface Term {
  /** Its source, for messages. */
  text: string;
  /** Known unless it depends on the data. */
  kind: Kind | undefined;
  /** Its value, if it is the same in every evaluation. */
  constant?: Value;
  /** On a path such as `data.a.b`: like `evaluate`, but gives nothing if a part of the path is missing. */
  find?: (run: Run) => Result | undefined;
  evaluate: (run: Run) => Result;
}

export class CompileError extends Error {
  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export function shorten(source: string): string {
  return source.length > LONGEST_TEXT ? `${source.slice(0, LONGEST_TEXT)}…` : source;
}

export function constant(text: string, value: Value): Term {
  return { text, kind: kindOf(value), constant: value, evaluate: () => value };
}

export function wrongKind(term: Term, kind: Kind, wanted: string): Fault {
  return new Fault(`${term.text} is ${nameKind(kind)}, not ${wanted}`);
}

/** Refuses a term that can never be one of `kinds`. */
export function expectKind(term: Term, kinds: readonly Kind[], hint: string): void {
  if (term.kind === undefined || kinds.includes(term.kind)) return;
  throw new CompileError(wrongKind(term, term.kind, kinds.map(nameKind).join(' or ')).message, hint);
}

/** Nothing is truthy: any value but true and false is a fault. */
export function condition(term: Term): (run: Run) => boolean | Fault {
  expectKind(term, ['boolean'], 'A condition is true or false: compare the value, as in data.amount > 0.');
  return (run) => {
    const value = term.evaluate(run);
    return typeof value === 'boolean' || value instanceof Fault ? value : wrongKind(term, kindOf(value), 'a boolean');
  };
}
