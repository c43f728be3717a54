import { type StoreOptions, withStorylines } from '../connect.js';
import { printJson, printLines, printNote } from '../print.js';

type Options = StoreOptions & { roles: string; agentName?: string; json?: boolean };

/** `storylines keys create NAME`. Standard output gets the secret alone, for a script to capture. */
export async function run(name: string, options: Options): Promise<number> {
  const request = { name, roles: options.roles.split(',').map((role) => role.trim()), agent_name: options.agentName };
  const key = await withStorylines(options, { creates: true }, (storylines) => storylines.createKey(request));
  if (options.json) printJson(key);
  else {
    printNote(`Made the key ${key.name}. Every HTTP call needs a key. Keep this secret; it is not shown again:`);
    printLines(key.secret);
  }
  return 0;
}
