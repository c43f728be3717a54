import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

const PROGRAM = `
  const { parentPort, workerData: { driver, path } } = require('node:worker_threads');
  let db, fault;
  try {
    db = new (require(driver))(path, { fileMustExist: true });
    db.exec('PRAGMA secure_delete = ON; VACUUM; PRAGMA wal_checkpoint(PASSIVE)');
  } catch ({ code, message }) {
    fault = { code, message };
  }
  db?.close();
  parentPort.postMessage(fault);`;

/** Writes the file anew from its rows. That takes as long as the file is large, so it has a thread of its own. */
export async function vacuum(path: string): Promise<void> {
  const driver = createRequire(import.meta.url).resolve('better-sqlite3');
  const worker = new Worker(PROGRAM, { eval: true, execArgv: [], workerData: { driver, path } });
  const [fault] = (await once(worker, 'message')) as [{ code: string; message: string } | undefined];
  if (fault) throw Object.assign(new Error(fault.message), { code: fault.code });
}
