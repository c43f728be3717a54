import { type StoreOptions, withStorylines } from '../connect.js';
import { printJson, printLines, tableLines } from '../print.js';

/** `storylines keys list`. */
export async function run(options: StoreOptions & { json?: boolean }): Promise<number> {
  const { keys } = await withStorylines(options, {}, (storylines) => storylines.listKeys());
  const rows = keys.map((it) => [it.name, it.roles.join(','), it.agent_name ?? '', it.created_at, it.revoked_at ?? '']);
  if (options.json) printJson({ keys });
  else if (rows.length === 0) printLines('There are no keys.');
  else printLines(tableLines([['NAME', 'ROLES', 'AGENT', 'CREATED', 'REVOKED'], ...rows]));
  return 0;
}
