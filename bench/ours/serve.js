import { join } from 'node:path';
import { createClient } from '../../dist/libs/client/src/index.js';
import { newEndpoint } from '../harness/http.js';
import { launch, until } from '../harness/processes.js';

export const CLI = join(import.meta.dirname, '../../dist/apps/cli/src/main.js');

/** `storylines serve`, with its defaults. */
export async function serve({ folder, serverFlags }, env) {
  const endpoint = await newEndpoint();
  const args = [...serverFlags, CLI, 'serve', '--port', endpoint.port, '--data', folder];
  const { pid, stop } = launch(process.execPath, args, env);
  await until('storylines serve', () => endpoint.get('/readyz'));
  return {
    ...endpoint,
    pid,
    client: createClient({ url: endpoint.url }),
    lagMs: async () => (await endpoint.get('/v1/status')).lag_ms,
    hasEnded: async (id) => (await endpoint.get(`/v1/sessions/${id}`)).status === 'completed',
    close: () => stop('SIGTERM'),
  };
}
