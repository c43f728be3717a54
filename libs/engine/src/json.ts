import canonicalize from 'canonicalize';

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An own member only, so that a key such as "constructor" is ordinary data. */
export function member(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** RFC 8785: equal values give equal text, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value) ?? '';
}

/** RFC 7396. What the patch leaves as it was is shared with `target`: if that is everything, the result is `target`. */
export function mergePatch(target: Json | undefined, patch: JsonObject): JsonObject {
  const original = isJsonObject(target) ? target : {};
  let merged: Record<string, Json> | undefined;
  for (const [key, value] of Object.entries(patch)) {
    const old = member(original, key);
    const next = isJsonObject(value) ? mergePatch(old, value) : (value ?? undefined);
    if (next === old || (Array.isArray(next) && JSON.stringify(next) === JSON.stringify(old))) continue;
    merged ??= { ...original };
    if (next === undefined) Reflect.deleteProperty(merged, key);
    else merged[key] = next;
  }
  return merged ?? original;
}

/** Levels of objects and lists: 0 for a scalar, 1 for a flat object. */
export function jsonDepth(value: Json): number {
  if (typeof value !== 'object' || value === null) return 0;
  let deepest = 0;
  for (const child of Object.values(value)) deepest = Math.max(deepest, jsonDepth(child));
  return deepest + 1;
}

/** The length of `text` in UTF-8 if that is more than `limitBytes`. Short text is not measured. */
export function bytesOver(text: string, limitBytes: number): number | undefined {
  if (text.length * 3 <= limitBytes) return undefined;
  const bytes = new TextEncoder().encode(text).length;
  return bytes > limitBytes ? bytes : undefined;
}

/** Session data is handed to callers without a copy, so it is made read-only first. */
export function deepFreeze<T extends Json>(value: T): T {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value)) {
    for (const child of Object.values(Object.freeze(value)) as Json[]) deepFreeze(child);
  }
  return value;
}
