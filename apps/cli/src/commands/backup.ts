import { resolve } from 'node:path';
import { backupEventStore } from '#event-store';
import { OperatorError } from '#service/failure';
import { readConfig } from '#service/setup';
import { printLines } from '../print.js';

/** `storylines backup DIR`. */
export async function run(target: string, { data }: { data?: string }): Promise<number> {
  const config = readConfig({ data });
  if (config.DATABASE_URL ?? config.EVENTSTORE_URL) {
    throw new OperatorError(
      "The events are in a database server, not in the data folder. Use that server's own backups.",
    );
  }
  await backupEventStore(config.STORYLINES_DATA, target).catch((error: unknown) => {
    throw new OperatorError((error as Error).message);
  });
  printLines(`Backed up to ${resolve(target)}. To restore it, use that folder as --data.`);
  return 0;
}
