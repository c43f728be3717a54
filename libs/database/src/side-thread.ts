import { parentPort, type ResourceLimits, Worker } from 'node:worker_threads';
import { packagePath } from '#package';
import { StoreUnavailable } from './faults.js';

const IDLE_MS = 30_000;
const READY = 'ready';
const CLOSE = 'close';

type Reply<Answer> = { answer: Answer } | { fault: string };

interface Running<Answer> {
  worker: Worker;
  isReady: boolean;
  idle: NodeJS.Timeout;
  reply?: (reply: Reply<Answer>) => void;
}

/**
 * A thread that takes blocking database work off the thread that answers commands. It runs only while there is a
 * lot of that work, so a quiet process pays nothing for it. Calls must not overlap.
 */
export class SideThread<Request, Answer> {
  private running: Running<Answer> | undefined;
  private exited: Promise<unknown> = Promise.resolve();
  private started: Promise<unknown> = Promise.resolve();
  private mayStart = true;

  /** @param program Its path under `dist`. It calls `answerOnSideThread`, and finds `data` in `workerData`. */
  constructor(
    private readonly program: string,
    private readonly data: unknown,
    private readonly limits: ResourceLimits,
  ) {}

  get isReady(): boolean {
    return this.running?.isReady ?? false;
  }

  /** Starts the thread, or keeps it for longer. Until it is ready, the caller does the work itself. */
  noteBusy(): void {
    if (this.running) this.running.idle.refresh();
    else if (this.mayStart) this.start();
  }

  /** As `noteBusy`, but waits until the thread is ready or has failed to start. */
  async whenStarted(): Promise<void> {
    this.noteBusy();
    await this.started;
  }

  /** Only while it is ready. Any fault there is StoreUnavailable here: the work may or may not have been done. */
  async call(request: Request): Promise<Answer> {
    const running = this.running!;
    const reply = await new Promise<Reply<Answer>>((resolve) => {
      running.reply = resolve;
      running.worker.postMessage({ request });
    });
    if ('fault' in reply) throw new StoreUnavailable(reply.fault);
    return reply.answer;
  }

  async close(): Promise<void> {
    this.mayStart = false;
    this.release();
    await this.exited;
  }

  private start(): void {
    let worker: Worker;
    try {
      worker = new Worker(packagePath('dist', this.program), { workerData: this.data, resourceLimits: this.limits });
    } catch (error) {
      return this.giveUp(error as Error);
    }
    const running: Running<Answer> = { worker, isReady: false, idle: setTimeout(() => this.release(), IDLE_MS) };
    this.running = running;
    worker.on('message', (message: Reply<Answer> | typeof READY) => {
      if (message === READY) running.isReady = true;
      else running.reply?.(message);
    });
    worker.on('error', (error: Error) => this.giveUp(error));
    this.exited = new Promise((resolve) => worker.on('exit', resolve)).then(() => {
      if (this.running === running) this.release();
      running.reply?.({ fault: 'A database thread ended unexpectedly. Try again.' });
    });
    this.started = new Promise((resolve) => worker.once('message', resolve).once('exit', resolve));
  }

  /** The error's message is left out, since it may quote a record. */
  private giveUp({ name, code = name }: NodeJS.ErrnoException): void {
    this.mayStart = false;
    process.emitWarning(`The thread ${this.program} failed (${code}). Its work goes on in the main thread.`);
  }

  /** A call that is under way still gets its reply, which may be a fault. */
  private release(): void {
    clearTimeout(this.running?.idle);
    this.running?.worker.postMessage(CLOSE);
    this.running = undefined;
  }
}

/** The other end of a SideThread. It resolves as soon as the thread is to close, even during a call. */
export function answerOnSideThread<Request, Answer>(
  work: (request: Request) => Answer | Promise<Answer>,
): Promise<void> {
  const port = parentPort!;
  const answer = async (request: Request): Promise<void> => {
    try {
      port.postMessage({ answer: await work(request) } satisfies Reply<Answer>);
    } catch (error) {
      port.postMessage({ fault: (error as Error).message } satisfies Reply<Answer>);
    }
  };
  return new Promise((resolve) => {
    port.on('message', (message: { request: Request } | typeof CLOSE) => {
      if (message !== CLOSE) return void answer(message.request);
      port.unref();
      resolve();
    });
    port.postMessage(READY);
  });
}
