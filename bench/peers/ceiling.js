import { join } from 'node:path';
import { newEndpoint } from '../harness/http.js';
import { measureLoad } from '../harness/load.js';
import { launch, scratchFolder, until } from '../harness/processes.js';
import { VISA_COMMANDS } from '../harness/workload.js';

export async function measure(settings) {
  const folder = scratchFolder();
  const { port, get, post } = await newEndpoint();
  launch(process.execPath, [join(import.meta.dirname, 'ceiling-server.js'), port, join(folder, 'events.db')]);
  const readCounts = async () => new Map(await get('/command-counts'));
  await until('Fastify', readCounts);

  let counts;
  const hasEnded = async (id) => (await (counts ??= readCounts())).get(id) === VISA_COMMANDS;
  return measureLoad({ folder, send: (id, step) => post(`/sessions/${id}`, step), hasEnded }, settings);
}
