import type { Duration } from '../graph/duration.js';
import type { Scope } from './types.js';

/** The steps that one evaluation may take. */
export const STEP_BUDGET = 100_000;
export const CHARACTERS_PER_STEP = 16;

export class Timestamp {
  constructor(readonly ms: number) {}
}

export class Span implements Duration {
  constructor(
    readonly months: number,
    readonly ms: number,
    /** Where the time between two timestamps begins, so that it can be compared with calendar months. */
    readonly fromMs?: number,
  ) {}
}

/** Why there is no value. It is returned, not thrown: missing data is the usual state of a waiting rule. */
export class Fault {
  constructor(readonly message: string) {}
}

export const OVER_BUDGET = new Fault(`it takes more than ${STEP_BUDGET} steps`);

export interface ValueMap {
  readonly [key: string]: Value;
}

export interface ValueOfKind {
  null: null;
  boolean: boolean;
  number: number;
  string: string;
  list: readonly Value[];
  map: ValueMap;
  timestamp: Timestamp;
  duration: Span;
}

export type Kind = keyof ValueOfKind;
export type Value = null | boolean | number | string | readonly Value[] | ValueMap | Timestamp | Span;
export type Result = Value | Fault;

export function kindOf(value: Value): Kind {
  if (typeof value !== 'object') return typeof value as 'boolean' | 'number' | 'string';
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'list';
  if (value instanceof Timestamp) return 'timestamp';
  return value instanceof Span ? 'duration' : 'map';
}

export function isList(value: Value): value is readonly Value[] {
  return Array.isArray(value);
}

export function isMap(value: Value): value is ValueMap {
  return kindOf(value) === 'map';
}

/** An own member only, so that a key such as "constructor" is ordinary data. */
export function entry(map: ValueMap, key: string): Value | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

export function nameKind(kind: Kind): string {
  return kind === 'null' ? 'null' : `a ${kind}`;
}

/** One evaluation. Whatever loops or allocates pays here, and stops when it cannot. */
export class Run {
  cost = 0;
  /** The variables of the macros that are running, outermost first. */
  readonly locals: Value[] = [];

  constructor(readonly scope: Scope) {}

  pay(steps: number): boolean {
    return (this.cost += steps) <= STEP_BUDGET;
  }

  payForText(characters: number): boolean {
    return this.pay(characters / CHARACTERS_PER_STEP);
  }

  /** Sorted, because a store may hand the same data back with its keys in another order. */
  keysOf(map: ValueMap): string[] | Fault {
    const keys = Object.keys(map);
    const characters = keys.reduce((sum, key) => sum + key.length, 0);
    return this.pay(keys.length) && this.payForText(characters) ? keys.sort() : OVER_BUDGET;
  }
}
