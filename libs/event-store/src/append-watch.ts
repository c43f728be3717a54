const POLL_MS = 100;

/** Wakes followers: at once for this process's appends, and by polling, only while one waits, for other processes'. */
export class AppendWatch {
  private readonly sleepers = new Set<() => void>();
  private appends = 0;
  private closed = false;

  /** Resolves once `hasGrown`, or may have, or `signal` aborts, or the store closes. */
  async wait(hasGrown: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
    const appendsBefore = this.appends;
    const isOver = (): boolean => signal.aborted || this.closed || this.appends !== appendsBefore;
    while (!isOver() && !(await hasGrown()) && !isOver()) await this.sleep(signal);
  }

  appended(): void {
    this.appends++;
    for (const wake of this.sleepers) wake();
  }

  close(): void {
    this.closed = true;
    this.appended();
  }

  private sleep(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', wake);
        this.sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, POLL_MS);
      signal.addEventListener('abort', wake);
      this.sleepers.add(wake);
    });
  }
}
