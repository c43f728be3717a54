import type { LogPosition } from './port.js';

const FIRST_POLL_MS = 5;
const IDLE_POLL_MS = 150;

interface Sleeper {
  after: number;
  wake: () => void;
  fail: (error: Error) => void;
}

/**
 * Wakes the followers of a log whose positions are numbers. This process's appends wake them at once. For other
 * processes' they share one poll, which is quick while the log is busy and slows down as it stays quiet.
 */
export class AppendWatch {
  private readonly sleepers = new Set<Sleeper>();
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(private readonly lastPosition: () => Promise<number>) {}

  wait(after: LogPosition, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.closed) return Promise.resolve();
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        signal.removeEventListener('abort', sleeper.wake);
        this.sleepers.delete(sleeper);
        if (this.sleepers.size === 0) clearTimeout(this.timer);
      };
      const sleeper: Sleeper = {
        after: Number(after),
        wake: () => resolve(leave()),
        fail: (error) => {
          leave();
          reject(error);
        },
      };
      signal.addEventListener('abort', sleeper.wake);
      this.sleepers.add(sleeper);
      void this.poll(FIRST_POLL_MS);
    });
  }

  appended(): void {
    for (const sleeper of this.sleepers) sleeper.wake();
  }

  close(): void {
    this.closed = true;
    this.appended();
  }

  private async poll(pauseMs: number): Promise<void> {
    try {
      const last = await this.lastPosition();
      for (const sleeper of this.sleepers) if (last > sleeper.after) sleeper.wake();
    } catch (error) {
      for (const sleeper of this.sleepers) sleeper.fail(error as Error);
    }
    clearTimeout(this.timer);
    if (this.sleepers.size === 0) return;
    this.timer = setTimeout(() => void this.poll(Math.min(2 * pauseMs, IDLE_POLL_MS)), pauseMs);
  }
}
