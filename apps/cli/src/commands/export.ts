import { pipeline } from 'node:stream/promises';
import type { ExportQuery } from '#api';
import { type StoreOptions, withStorylines } from '../connect.js';

/** `storylines export SESSION_ID`, to standard output. */
export async function run(sessionId: string, options: StoreOptions & ExportQuery): Promise<number> {
  await withStorylines(options, {}, (it) =>
    pipeline(it.export(sessionId, { format: options.format }), process.stdout, { end: false }),
  );
  return 0;
}
