import { z } from 'zod';
import type { JsonObject } from '../json.js';
import { MOST_ERRORS } from './parse.js';

const SHORT = 8;

/**
 * zod keeps every fault that it meets, and a megabyte of faulty items would take hundreds. So a long collection is
 * cut where it has more faults than a refusal lists. One that is cut is always refused.
 */
function upToEnoughFaults<Item>(items: Item[], schema: z.ZodType): Item[] {
  if (items.length <= SHORT) return items;
  let faults = 0;
  const last = items.findIndex((item) => (faults += schema.safeParse(item).error?.issues.length ?? 0) >= MOST_ERRORS);
  return last < 0 ? items : items.slice(0, last + 1);
}

/** For a list from outside. */
export function bounded<List extends z.ZodArray<z.ZodType>>(list: List): z.ZodType<z.output<List>, z.input<List>> {
  const cut = (value: unknown): unknown => (Array.isArray(value) ? upToEnoughFaults(value, list.element) : value);
  return z.preprocess(cut, list) as unknown as z.ZodType<z.output<List>, z.input<List>>;
}

/** For a JSON object from outside. */
export function boundedRecord<Value>(
  key: z.ZodString,
  value: z.ZodType<Value>,
): z.ZodType<Record<string, Value>, JsonObject> {
  const entry = z.tuple([key, value]);
  return z.preprocess(
    (object: JsonObject) => Object.fromEntries(upToEnoughFaults(Object.entries(object), entry)),
    z.record(key, value),
  );
}
