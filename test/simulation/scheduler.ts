import { setImmediate as yieldTurn } from 'node:timers/promises';
import { StoreUnavailable } from '#event-store';
import type { Random } from '../support/random-storyline.js';

/** One process's connections. Once it is dead, it sends nothing and hears nothing. */
export interface Link {
  isDead: boolean;
}

/** Turns of the event loop without a new call, after which every process is taken to be waiting. */
const QUIET_TURNS = 4;

/**
 * Stands between the runtimes and all that they call. Each call is two messages, its request and its reply, and
 * nothing moves until `step` delivers one of them, chosen by the seed.
 */
export class Scheduler {
  /** How many calls in a thousand fail. */
  faultsPerMille = 0;
  private readonly messages: (() => unknown)[] = [];

  constructor(
    private readonly random: Random,
    private readonly count: (what: string) => void,
  ) {}

  /** `target`, with every method called through the scheduler. */
  connect<Target extends object>(link: Link, target: Target): Target {
    return new Proxy(target, {
      get:
        (_, method) =>
        (...args: unknown[]) =>
          this.call(link, () => target[method](...args)),
    });
  }

  later(action: () => unknown): void {
    this.messages.push(action);
  }

  /** A request outlives its sender: a write can land after its process has died, or has been told that it failed. */
  private call<Result>(link: Link, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (link.isDead) return;
      const reply = (deliver: () => void) => this.messages.push(() => link.isDead || deliver());
      if (this.random.below(1000) >= this.faultsPerMille) {
        return void this.messages.push(async () => {
          if (link.isDead && this.random.chance(50)) return;
          const result = await work();
          reply(() => resolve(result));
        });
      }
      const fail = () => reply(() => reject(new StoreUnavailable('The connection was lost.')));
      const fault = this.random.pick(['lost requests', 'lost acknowledgements', 'late requests']);
      this.count(fault);
      if (fault === 'lost acknowledgements') return void this.messages.push(() => work().then(fail));
      if (fault === 'late requests') this.messages.push(work);
      fail();
    });
  }

  /** Delivers one message and lets its receiver run. False if there was none. */
  async step(): Promise<boolean> {
    const { messages, random } = this;
    for (let turns = 0; messages.length === 0; turns++) {
      if (turns === QUIET_TURNS) return false;
      await yieldTurn();
    }
    // Favouring the newest lets some messages fall far behind.
    const index = random.chance(50) ? messages.length - 1 : random.below(messages.length);
    await messages.splice(index, 1)[0]();
    await yieldTurn();
    return true;
  }
}
