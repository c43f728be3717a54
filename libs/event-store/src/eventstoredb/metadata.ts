import { NO_STREAM } from '@eventstore/db-client';
import type { Connection } from './connection.js';

/**
 * Raises one setting of a stream, and keeps the others, such as an operator's access rules. The client's own
 * `getStreamMetadata` gives a log position for the revision, so it cannot guard against a racing change.
 */
export async function raiseMetadata(
  connection: Connection,
  stream: string,
  setting: '$tb' | '$maxCount',
  value: number,
): Promise<void> {
  const metastream = `$$${stream}`;
  for (;;) {
    const last = await connection.last(metastream);
    const settings = (last?.data ?? {}) as Record<string, number>;
    if ((settings[setting] ?? 0) >= value) return;
    const changed = { type: '$metadata', data: { ...settings, [setting]: value } };
    if (await connection.append(metastream, [changed], last?.revision ?? NO_STREAM)) return;
  }
}
