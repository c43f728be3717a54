import type { CompiledExit } from '../compile.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject, member } from '../json.js';
import { Refusal } from '../refusal.js';
import { quote, quoteAll } from '../wording.js';
import type { Draft } from './draft.js';

function holdsOneOf(needed: readonly string[], roles: readonly string[]): boolean {
  return needed.some((role) => roles.includes(role));
}

function notPermitted(what: string, needed: readonly string[]): Refusal {
  const who = needed.length > 0 ? `a caller with one of the roles ${quoteAll(needed)}` : "an exit's set";
  return new Refusal('not_permitted', `Only ${who} can ${what}. Roles come from the API key, not from the command.`);
}

export function checkExitRoles(exit: CompiledExit, roles: readonly string[]): void {
  if (exit.roles && !holdsOneOf(exit.roles, roles)) throw notPermitted(`take exit ${quote(exit.name)}`, exit.roles);
}

/** The children that a path segment selects, by name. A list's items go by their `id`, so swapping ids is a change. */
function select(draft: Draft, values: readonly Json[], segment: string): Map<string, Json[]> {
  const selected = new Map<string, Json[]>();
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    const entries = Object.entries(value);
    draft.spend(entries.length);
    for (const [key, child] of entries) {
      if (segment !== '*' && key.normalize('NFC') !== segment) continue;
      const id = Array.isArray(value) && isJsonObject(child) ? member(child, 'id') : undefined;
      const name = JSON.stringify(id ?? key);
      const namesakes = selected.get(name);
      if (namesakes) namesakes.push(child);
      else selected.set(name, [child]);
    }
  }
  return selected;
}

/** A patch shares all that it leaves alone, so only what it touched is walked. Several values can share one `id`. */
function differ(draft: Draft, before: readonly Json[], after: readonly Json[], path: readonly string[]): boolean {
  if (before.length === after.length && before.every((value, index) => value === after[index])) return false;
  const [segment, ...rest] = path;
  if (segment === undefined) return canonicalJson(before) !== canonicalJson(after);
  const old = select(draft, before, segment);
  const now = select(draft, after, segment);
  const names = new Set([...old.keys(), ...now.keys()]);
  return [...names].some((name) => differ(draft, old.get(name) ?? [], now.get(name) ?? [], rest));
}

/** Compares values and not patches, so no route to a path escapes: a parent, a null, a list or the start data. */
export function checkProtectedData(draft: Draft, before: JsonObject, roles: readonly string[]): void {
  for (const { path, segments, roles: needed } of draft.graph.protectedData) {
    if (holdsOneOf(needed, roles) || !differ(draft, [before], [draft.session.data], segments)) continue;
    throw notPermitted(`change ${quote(path)} in the data`, needed);
  }
}
