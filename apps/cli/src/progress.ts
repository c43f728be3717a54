const WIDTH = 30;
const REDRAW_MS = 100;

/** A progress bar on a terminal's standard error. A pipe or a log gets nothing. */
export class Progress {
  private drawnAt = -Infinity;

  constructor(private readonly total: number) {}

  show(done: number): void {
    if (!process.stderr.isTTY || performance.now() - this.drawnAt < REDRAW_MS) return;
    this.drawnAt = performance.now();
    const total = Math.max(this.total, done, 1);
    const bar = '#'.repeat(Math.round((WIDTH * done) / total)).padEnd(WIDTH, '.');
    process.stderr.write(`\r[${bar}] ${done} of ${total}`);
  }

  /** Call it before printing anything else. */
  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
