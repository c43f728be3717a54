import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';

const START_TIMEOUT_MS = 180_000;
const KEPT_OUTPUT_CHARS = 8_000;

interface ServerSpec {
  name: string;
  program: string;
  args: string[];
  options?: SpawnOptions;
  /** The server's own folder, removed with it. */
  folder: string;
  /** What the server prints once it takes connections. */
  ready: RegExp;
  /** Ends the server and its children at once, as a crash would. */
  stopSignal: NodeJS.Signals;
}

/** A server in a child process. It keeps its port and its data from one start to the next. */
export class Server {
  private child: ChildProcess | undefined;

  constructor(private readonly spec: ServerSpec) {
    process.once('exit', this.abandon);
  }

  async start(): Promise<void> {
    const { name, program, args, options, ready } = this.spec;
    const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    this.child = child;
    let output = '';
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve, reject) => {
      const fail = (why: string): void => reject(new Error(`${name} ${why}. Its last output:\n${output}`));
      const read = (chunk: Buffer): void => {
        output += chunk.toString();
        if (ready.test(output)) resolve();
        output = output.slice(-KEPT_OUTPUT_CHARS);
      };
      child.stdout.on('data', read);
      child.stderr.on('data', read);
      child.once('error', reject).once('close', () => fail('ended while starting'));
      timer = setTimeout(fail, START_TIMEOUT_MS, 'did not start in time');
    }).finally(() => clearTimeout(timer));
  }

  /** Ends the process without a clean shutdown, and keeps the data. */
  async stop(): Promise<void> {
    if (this.child?.kill(this.spec.stopSignal)) await once(this.child, 'close');
    this.child = undefined;
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Stops the server and deletes its data. */
  async remove(): Promise<void> {
    await this.stop();
    process.off('exit', this.abandon);
    this.abandon();
  }

  private readonly abandon = (): void => {
    this.child?.kill(this.spec.stopSignal);
    rmSync(this.spec.folder, { recursive: true, force: true, maxRetries: 5 });
  };
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
