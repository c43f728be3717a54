import { type StoreOptions, withStorylines } from '../connect.js';
import { printLines } from '../print.js';

/** `storylines keys revoke NAME`. */
export async function run(name: string, options: StoreOptions): Promise<number> {
  const key = await withStorylines(options, {}, (storylines) => storylines.revokeKey(name));
  printLines(`Revoked the key ${key.name}.`);
  return 0;
}
