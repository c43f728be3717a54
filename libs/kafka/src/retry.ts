import { type Log, pause } from '#runtime';

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 2_000;

/** Waits longer after each failure in a row, with jitter. An abort ends the wait early. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const waitMs = Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), LONGEST_WAIT_MS);
  await pause(waitMs * (0.5 + Math.random() / 2), signal);
}

/** Keeps one long task running. It logs a fault when it is new, not each time that it repeats. */
export class Supervisor {
  /** Why the task is not working, if it is not. */
  private fault: string | undefined = 'Not started yet';
  private failures = 0;

  constructor(
    private readonly name: string,
    private readonly log: Log,
  ) {}

  get up(): boolean {
    return this.fault === undefined;
  }

  /** Runs `task` again whenever it throws, until `signal` aborts. The task calls `working` when it does. */
  async run(signal: AbortSignal, task: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      try {
        await task();
      } catch (error) {
        const fault = (error as Error).message;
        if (fault !== this.fault) this.log.warn({ fault }, `${this.name} failed and will try again`);
        this.fault = fault;
        await backOff(++this.failures, signal);
      }
    }
  }

  working(): void {
    if (this.fault !== undefined) this.log.info({}, `${this.name} is working`);
    this.fault = undefined;
    this.failures = 0;
  }
}
