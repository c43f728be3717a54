import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The files of a folder whose bytes hold this text. */
export function filesHolding(folder: string, text: string) {
  return readdirSync(folder).filter((file) => readFileSync(join(folder, file)).includes(text));
}
