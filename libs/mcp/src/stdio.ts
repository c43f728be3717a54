import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import type { Access } from './access.js';
import { createServer } from './server.js';

/** Serves one client. It resolves once stdin has closed and every call that came before has been answered. */
export async function serveMcpOverStdio(access: Access): Promise<void> {
  const calls = new Set<Promise<unknown>>();
  // The SDK drops unanswered calls when its input ends, so it is not shown the end.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  const transport = new StdioServerTransport(input, process.stdout);
  const served = serveStdio(() => createServer(access, calls), { transport });
  // The SDK closes the transport by itself when stdout breaks or a line is too long.
  const broken = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  await Promise.race([finished(process.stdin), broken]);
  await setImmediate();
  await Promise.all(calls);
  await setImmediate();
  await served.close();
  process.stdin.destroy();
}
