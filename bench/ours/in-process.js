import { openStorylines } from '../../dist/libs/runtime/src/public.js';
import { startPostgres } from '../../dist/tools/services/postgres.js';
import { measureLoad } from '../harness/load.js';
import { scratchFolder } from '../harness/processes.js';
import { publish, VISA, visaCommand } from './graphs.js';

export async function measure({ postgres, ...settings }) {
  const folder = scratchFolder();
  const storylines = await openStorylines({ dataDir: folder, databaseUrl: postgres && (await startPostgres()).url });
  await publish(storylines, VISA);

  const target = {
    inProcess: true,
    ...(postgres ? { hasDatabase: true } : { folder }),
    send: (id, step) => storylines.send(visaCommand(id, step)),
    lagMs: async () => (await storylines.listSessions({ limit: 1 })).lag_ms,
    hasEnded: async (id) => (await storylines.getSession(id)).status === 'completed',
  };
  return measureLoad(target, settings).finally(() => storylines.close());
}
