import { type StoreOptions, withStorylines } from '../connect.js';
import { printLines } from '../print.js';

/** `storylines rebuild`. */
export async function run(options: StoreOptions): Promise<number> {
  const { events, records } = await withStorylines(options, {}, (it) => it.rebuild());
  printLines(`Rebuilt the read model from ${events} session events, in ${records} records.`);
  return 0;
}
