import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import type { Access } from './access.js';
import { createServer } from './server.js';

/** Serves one client until stdin has closed and every call before that is answered, or until `signal` aborts. */
export async function serveMcpOverStdio(access: Access, signal: AbortSignal): Promise<void> {
  const calls = new Set<Promise<unknown>>();
  // The SDK drops unanswered calls when its input ends, so it is not shown the end.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  const transport = new StdioServerTransport(input, process.stdout);
  const served = serveStdio(() => createServer(access, calls), { transport });

  async function drained(): Promise<void> {
    await finished(process.stdin).catch(access.onError);
    // The SDK takes a turn of the event loop to begin a call, and another to write its answer.
    await setImmediate();
    await Promise.all(calls);
    await setImmediate();
  }

  await new Promise<void>((resolve) => {
    // The SDK closes the transport by itself when stdout breaks or a line is too long.
    const { onclose } = transport;
    transport.onclose = () => resolve(onclose?.());
    signal.addEventListener('abort', () => resolve());
    if (signal.aborted) resolve();
    void drained().then(resolve);
  });
  await served.close();
  process.stdin.unpipe(input);
}
