import type { CompiledExit, CompiledGraph } from '../compile.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject, member } from '../json.js';
import { Refusal } from '../refusal.js';
import { quote, quoteAll } from '../wording.js';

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

/** The children that a path segment selects. A list's items go by their `id`, so swapping ids is a change. */
function select(value: Json, segment: string): [label: Json, child: Json][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value)
    .filter(([key]) => segment === '*' || key.normalize('NFC') === segment)
    .map(([key, child]) => [(Array.isArray(value) && isJsonObject(child) ? member(child, 'id') : null) ?? key, child]);
}

/** Every value that a protected path reaches, with where it is, as comparable text. */
function valuesAt(data: JsonObject, segments: readonly string[]): string {
  let found: [place: Json[], value: Json][] = [[[], data]];
  for (const segment of segments) {
    found = found.flatMap(([place, value]) =>
      select(value, segment).map(([label, child]): [Json[], Json] => [[...place, label], child]),
    );
  }
  return found.map(canonicalJson).sort().join('\n');
}

/** Compares values and not patches, so no route to a path escapes: a parent, a null, a list or the start data. */
export function checkProtectedData(
  graph: CompiledGraph,
  before: JsonObject,
  after: JsonObject,
  roles: readonly string[],
): void {
  for (const { path, segments, roles: needed } of graph.protectedData) {
    if (holdsOneOf(needed, roles) || valuesAt(before, segments) === valuesAt(after, segments)) continue;
    throw notPermitted(`change ${quote(path)} in the data`, needed);
  }
}
