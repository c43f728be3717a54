// Appends to one stream in a process of its own, and prints each revision once it is acknowledged.
// Arguments: data folder, stream, the revision to stop at, and optionally the user to run as.
import { writeSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { NO_HASH, openEventStore, sealRecord } from '#event-store';

const [dataDir, stream, lastRevision, user] = process.argv.slice(2);
if (user) {
  // The native module loads on first use, which the other user may not be allowed to do.
  new Sqlite(':memory:').close();
  process.setuid(user);
}
try {
  const store = await openEventStore({ dataDir });
  let head = { revision: 0, hash: NO_HASH };
  while (head.revision < Number(lastRevision)) {
    const record = sealRecord(head, { v: 1, command: { pid: process.pid, text: 'x'.repeat(2_000) }, events: [] });
    if (await store.append(stream, record)) writeSync(1, `${(head = record).revision}\n`);
    else head = (await store.read(stream, head.revision, Infinity)).at(-1);
  }
  await store.close();
} catch (error) {
  console.error(String(error));
  process.exit(1);
}
