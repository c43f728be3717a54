/**
 * Every write to a session goes through a journal. `decide` applies each event as it is decided, and takes them
 * all back if the command is then refused. That costs as much as the command did; a copy of the session
 * would cost as much as its widest fork.
 */
export class Journal {
  /** Target, key and old value for each write. */
  private readonly entries: unknown[] | undefined;

  constructor(records = true) {
    this.entries = records ? [] : undefined;
  }

  set<Target extends object, Key extends keyof Target>(target: Target, key: Key, value: Target[Key]): void {
    this.entries?.push(target, key, target[key]);
    target[key] = value;
  }

  /** `undefined` removes the key. Taking a removal back does not restore the map's order. */
  put<Value>(target: Map<string, Value>, key: string, value: Value | undefined): void {
    this.entries?.push(target, key, target.get(key));
    if (value === undefined) target.delete(key);
    else target.set(key, value);
  }

  get mark(): number {
    return this.entries?.length ?? 0;
  }

  undo(mark = 0): void {
    while (this.entries && this.entries.length > mark) {
      const [target, key, value] = this.entries.splice(-3) as [Record<string, unknown>, string, unknown];
      if (target instanceof Map) DIRECT.put(target, key, value);
      else target[key] = value;
    }
  }
}

/** Writes that will not be taken back, as in a replay. */
export const DIRECT = new Journal(false);
