import { startPostgres } from '../../dist/tools/services/postgres.js';
import { measureLoad } from '../harness/load.js';
import { scratchFolder } from '../harness/processes.js';
import { publish, VISA, visaCommand } from './graphs.js';
import { serve } from './serve.js';
import { copyOfStore } from './stores.js';

export async function measure({ minimal, postgres, stored, serverFlags, ...settings }) {
  const folder = stored ? copyOfStore(stored) : scratchFolder();
  const env = postgres && { DATABASE_URL: (await startPostgres()).url };
  const { client, post, lagMs, hasEnded, close } = await serve({ folder, serverFlags }, env);
  await publish(client, VISA);

  const headers = minimal && { prefer: 'return=minimal' };
  const send = (id, step) => post('/v1/commands', visaCommand(id, step), headers);
  const target = { send, lagMs, hasEnded, ...(postgres ? { hasDatabase: true } : { folder }) };
  return measureLoad(target, settings).finally(close);
}
