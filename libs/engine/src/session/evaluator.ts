import { type CompiledBranch, type CompiledGraph, forkOf, proven } from '../compile.js';
import type { Evaluation, Expression } from '../expression/types.js';
import { deepFreeze, isJsonObject, type Json, member } from '../json.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { quote } from '../wording.js';
import { type Branch, isBranch, type Position, type Session } from './state.js';

export interface Item {
  item: Json;
  key: string | number;
}

/** The items of a `for_each`, by their key in an address, in order. */
type Items = ReadonlyMap<string, Item>;

interface Failure {
  error: string;
}

const ITEM_KEY = /^[^[\]\p{Cc}]{1,200}$/u;

export function usesItem({ uses }: Expression): boolean {
  return uses.has('item') || uses.has('key');
}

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
    items.set(text, { item: deepFreeze(item), key });
  }
  return items;
}

interface KnownItems {
  data: object;
  now: number;
  items: Items | Failure;
  cost: number;
}

/** Data is replaced, never changed, so items stay good for as long as the session holds the same object. */
const knownItems = new WeakMap<Position, Map<CompiledBranch, KnownItems>>();

const OUT_OF_STEPS = { error: 'the expressions before it have used up the steps of one view', cost: 0 };

/** Evaluates a graph's expressions for one session at one time. */
export class Evaluator {
  protected steps = 0;
  private paidItems: Set<KnownItems> | undefined;

  constructor(
    readonly graph: CompiledGraph,
    readonly session: Session,
    readonly at: number,
  ) {}

  spend(steps: number): void {
    this.steps += steps;
  }

  /** A view cannot be refused, so past a command's budget it shows what is left as not holding. */
  protected get isSpent(): boolean {
    return this.steps > DEFAULT_LIMITS.commandSteps;
  }

  /** True, false, or why it is neither. `item` stands in for the position's own, for a branch that is yet to exist. */
  test(condition: Expression, position: Position, item?: Item): boolean | Failure {
    const result = this.evaluate(condition, item ?? this.itemFor(condition, position));
    this.spend(result.cost);
    return 'error' in result ? result : result.value === true;
  }

  /** The items of a `for_each` branch of the fork that `owner` stands on. */
  items(owner: Position, branch: CompiledBranch): Items | Failure {
    const forEach = proven(branch.forEach);
    const outer = this.itemFor(forEach, owner);
    const { data } = this.session;
    const now = this.graph.itemsUseTime ? this.at : 0;
    let byBranch = knownItems.get(owner);
    if (!byBranch) knownItems.set(owner, (byBranch = new Map<CompiledBranch, KnownItems>()));
    let known = byBranch.get(branch);
    if (known?.data !== data || known.now !== now) {
      // What is cut short here must not be remembered, since a command would take it for the data's fault.
      if (this.isSpent) return OUT_OF_STEPS;
      const result = this.evaluate(forEach, outer);
      known = { data, now, items: 'error' in result ? result : itemsOf(result.value), cost: result.cost };
      byBranch.set(branch, known);
    }
    // Paid for even when remembered, so that a refusal never depends on what this process did before.
    this.paidItems ??= new Set();
    if (!this.paidItems.has(known)) this.spend(known.cost);
    this.paidItems.add(known);
    return known.items;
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

  private itemFor(expression: Expression, position: Position): Item | undefined {
    return usesItem(expression) ? this.itemAround(position) : undefined;
  }

  private evaluate(expression: Expression, item: Item | undefined): Evaluation {
    if (this.isSpent) return OUT_OF_STEPS;
    return expression.evaluate({ data: this.session.data, now: this.at, item: item?.item, key: item?.key });
  }
}
