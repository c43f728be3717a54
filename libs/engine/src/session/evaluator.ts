import { type CompiledBranch, type CompiledGraph, forkOf, proven } from '../compile.js';
import type { Expression, Scope } from '../expression/types.js';
import { isJsonObject, type Json, member } from '../json.js';
import { quote } from '../wording.js';
import { type Branch, isBranch, type Position, type Session } from './state.js';

export interface Item {
  item: Json;
  key: string | number;
}

/** The items of a `for_each`, by their key in an address, in order. */
export type Items = ReadonlyMap<string, Item>;

export interface Failure {
  error: string;
}

const ITEM_KEY = /^[^[\]\p{Cc}]{1,200}$/u;

function itemsOf(collection: Json): Items | Failure {
  let keyed: [key: Json | undefined, item: Json][];
  if (isJsonObject(collection)) keyed = Object.entries(collection).sort(([a], [b]) => (a < b ? -1 : 1));
  else if (!Array.isArray(collection)) return { error: 'it gives neither a list nor a map' };
  else keyed = (collection as Json[]).map((item) => [isJsonObject(item) ? member(item, 'id') : item, item]);

  const items = new Map<string, Item>();
  for (const [key, item] of keyed) {
    if (typeof key !== 'string' && typeof key !== 'number') {
      return { error: `item ${items.size} is not a string, a number or an object with one of these as its "id"` };
    }
    const text = String(key).normalize('NFC');
    if (!ITEM_KEY.test(text)) {
      return { error: `the item key ${quote(text)} must be 1 to 200 characters, with no bracket or control character` };
    }
    if (items.has(text)) return { error: `two items have the key ${quote(text)}` };
    items.set(text, { item, key });
  }
  return items;
}

/** Data is replaced, never changed, so items stay good for as long as the session holds the same object. */
const knownItems = new WeakMap<Position, Map<CompiledBranch, { data: object; now: number; items: Items | Failure }>>();

/** Evaluates a graph's expressions for one session at one time. */
export class Evaluator {
  constructor(
    readonly graph: CompiledGraph,
    readonly session: Session,
    readonly at: number,
  ) {}

  /** Told the cost of each evaluation. */
  spend(_steps: number): void {}

  /** True, false, or why it is neither. `item` stands in for the position's own, for a branch that is yet to exist. */
  test(condition: Expression, position: Position, item?: Item): boolean | Failure {
    const result = this.evaluate(condition, item ?? this.itemAround(position));
    return 'error' in result ? result : result.value === true;
  }

  /** The items of a `for_each` branch of the fork that `owner` stands on. */
  items(owner: Position, branch: CompiledBranch): Items | Failure {
    const { data } = this.session;
    const now = this.graph.itemsUseTime ? this.at : 0;
    let byBranch = knownItems.get(owner);
    if (!byBranch) knownItems.set(owner, (byBranch = new Map()));
    const known = byBranch.get(branch);
    if (known?.data === data && known.now === now) return known.items;
    const result = this.evaluate(proven(branch.forEach), this.itemAround(owner));
    const items = 'error' in result ? result : itemsOf(result.value);
    byBranch.set(branch, { data, now, items });
    return items;
  }

  definitionOf(branch: Branch): CompiledBranch {
    return proven(forkOf(this.graph, branch.parent.node).branches.get(branch.key));
  }

  /** The item of the innermost `for_each` branch that holds this position, as the data has it now. */
  itemAround(position: Position): Item | undefined {
    for (let around = position; isBranch(around); around = around.parent.owner) {
      if (around.itemKey === undefined) continue;
      const items = this.items(around.parent.owner, this.definitionOf(around));
      return 'error' in items ? undefined : items.get(around.itemKey);
    }
    return undefined;
  }

  private evaluate(expression: Expression, item: Item | undefined): { value: Json } | Failure {
    const scope: Scope = { data: this.session.data, now: this.at, item: item?.item, key: item?.key };
    const result = expression.evaluate(scope);
    this.spend(result.cost);
    return result;
  }
}
