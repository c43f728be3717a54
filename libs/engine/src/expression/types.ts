import type { Json, JsonObject } from '../json.js';

export interface Scope {
  data: JsonObject;
  /** The command's recorded time, in ms since the epoch. */
  now: number;
  item?: Json;
  key?: string | number;
}

/** `cost` counts the steps that the evaluation took. It depends on the inputs alone, never on a clock. */
export type Evaluation = ({ value: Json } | { error: string }) & { cost: number };

export interface Expression {
  readonly source: string;
  /** The variables that it reads. */
  readonly uses: ReadonlySet<keyof Scope>;
  /** Never throws. */
  evaluate(scope: Scope): Evaluation;
}

/** A `when` gives a boolean; a `for_each` gives a list or a map. */
export type ExpectedType = 'boolean' | 'collection';

export type Compilation = { expression: Expression } | { error: string; hint: string };
