import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../json.js';

/** An optional field, for which `null` means absent. */
export function optional<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T>, z.input<T> | null>> {
  const field = schema.nullish().overwrite((value) => value ?? undefined);
  return field as unknown as z.ZodOptional<z.ZodType<z.output<T>, z.input<T> | null>>;
}

/**
 * A refinement's message, with the JSON Schema keywords that say the same. Only the OpenAPI document shows them,
 * since editors and model providers reject some.
 */
export function stated(message: string, keywords: object): { message: string; params: object } {
  return { message, params: keywords };
}

/** Text that every store can keep and compare: no NUL, no half of a surrogate pair. */
export const Text = z
  .string()
  .refine((text) => !/[\0\p{Cs}]/u.test(text), stated('must not hold a NUL character or half of a surrogate pair', { pattern: '^[^\\x00]*$' }));

/** Text that is looked up, and so is compared after NFC normalisation. */
export const Name = Text.normalize('NFC').min(1).max(1000);

function word(pattern: RegExp, allowed: string): z.ZodString {
  return z
    .string()
    .normalize('NFC')
    .min(1)
    .max(200)
    .refine((text) => pattern.test(text), stated(`may hold only ${allowed}`, { pattern: pattern.source }))
    .describe(`Holds ${allowed}.`);
}

export const Key = word(/^[\p{L}\p{M}\p{N}_.-]*$/u, 'letters and digits of any script, "_", "-" and "."');

export const Id = word(/^[\p{L}\p{M}\p{N}_.:@-]*$/u, 'letters and digits of any script, "_", "-", ".", ":" and "@"');

/** URLs drop the path segments "." and "..", so nothing that is fetched by its name can be called that. */
export function addressable(schema: z.ZodString): z.ZodString {
  return schema.refine((name) => name !== '.' && name !== '..', stated('cannot be "." or ".."', { not: { enum: ['.', '..'] } }));
}

export const SessionId = addressable(Id);
export const StorylineKey = addressable(Key);

/** The path of branch keys to a branch: `bank`, `bank/sponsor`, `passport[anna]`. */
export const Address = Text.normalize('NFC').min(1).max(16_000);

export const Count = z.int().min(1);
export const Time = z.iso.datetime({ offset: true });

/** Deep enough for any setting of the data limit, shallow enough for the call stack. */
const DEEPEST_JSON = 256;

function jsonFault(value: unknown, path: PropertyKey[]): string | undefined {
  if (value === null || typeof value === 'boolean') return undefined;
  if (typeof value === 'string') return /\p{Cs}/u.test(value) ? 'holds half of a surrogate pair' : undefined;
  if (typeof value === 'number') {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER
      ? undefined
      : 'is a number that cannot be kept exactly; send it as a string';
  }
  const isList = Array.isArray(value);
  if (!isList && Object.prototype.toString.call(value) !== '[object Object]') return 'is not a JSON value';
  if (path.length >= DEEPEST_JSON) return `is nested more than ${DEEPEST_JSON} levels deep; flatten it`;
  for (const [key, child] of isList ? value.entries() : Object.entries(value as object)) {
    if (child === undefined && !isList) continue;
    path.push(key);
    if (key === '__proto__') return 'is a reserved name; rename it';
    const fault = jsonFault(key, path) ?? jsonFault(child, path);
    if (fault) return fault;
    path.pop();
  }
  return undefined;
}

/** Any JSON object. The result is a copy, so the caller's later edits cannot reach a session. */
export const Data = z
  .unknown()
  .check((parsed) => {
    const path: PropertyKey[] = [];
    const message = isJsonObject(parsed.value) ? jsonFault(parsed.value, path) : 'must be a JSON object';
    if (message) parsed.issues.push({ code: 'custom', input: parsed.value, path: path.slice(0, 8), message });
    else parsed.value = JSON.parse(JSON.stringify(parsed.value));
  })
  .meta({ type: 'object' }) as z.ZodType<JsonObject, Record<string, unknown>>;
