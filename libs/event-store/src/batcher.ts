import { setImmediate as nextTurn } from 'node:timers/promises';

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Gathers the calls of one turn of the event loop, and those made while a batch is under way, into one batch.
 * Nothing waits for a timer, and an item never joins a batch that began before it was added.
 */
export class Batcher<Item, Result> {
  private readonly waiting: Waiting<Item, Result>[] = [];
  private draining: Promise<void> | undefined;

  /** `run` gives one result for each item, in order. `share` is the part of a full batch that an item takes up. */
  constructor(
    private readonly run: (items: Item[]) => Result[] | Promise<Result[]>,
    private readonly share: (item: Item) => number = () => 0,
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      this.draining ??= this.drain();
    });
  }

  /** Resolves when every item added so far has its answer. */
  async settled(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    do {
      await nextTurn();
      const batch = this.takeBatch();
      try {
        const results = await this.run(batch.map(({ item }) => item));
        batch.forEach((waiting, index) => waiting.resolve(results[index] as Result));
      } catch (error) {
        // Those behind fail too, or each batch of a backlog would wait out a timeout of its own.
        for (const waiting of [...batch, ...this.waiting.splice(0)]) waiting.reject(error);
      }
    } while (this.waiting.length > 0);
    this.draining = undefined;
  }

  private takeBatch(): Waiting<Item, Result>[] {
    let filled = 0;
    const last = this.waiting.findIndex(({ item }) => (filled += this.share(item)) >= 1);
    return this.waiting.splice(0, last < 0 ? this.waiting.length : last + 1);
  }
}
