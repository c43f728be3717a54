import { createRequire } from 'node:module';
import { join } from 'node:path';
import { newEndpoint } from '../harness/http.js';
import { measureLoad } from '../harness/load.js';
import { launch, scratchFolder, until } from '../harness/processes.js';

const SERVER = createRequire(import.meta.url).resolve(
  `@restatedev/restate-server-linux-${process.arch}/bin/restate-server`,
);

/** Its fastest form on one machine. It then keeps no history. */
const TUNING = { RESTATE_DEFAULT_NUM_PARTITIONS: '1', RESTATE_DEFAULT_JOURNAL_RETENTION: '0s' };

export async function measure(settings) {
  const folder = scratchFolder();
  const [service, fabric, ingress, admin] = await Promise.all(Array.from({ length: 4 }, newEndpoint));
  launch(process.execPath, [join(import.meta.dirname, 'restate-service.js'), service.port], {
    NODE_ENV: 'production',
    RESTATE_LOGGING: 'ERROR',
  });
  const network = `--listen-mode=tcp --bind-ip=127.0.0.1 --advertised-host=127.0.0.1 --bind-port=${fabric.port}`;
  launch(SERVER, [`--base-dir=${folder}`, '--log-filter=error', ...network.split(' ')], {
    RESTATE_DISABLE_TELEMETRY: 'true',
    RESTATE_ADMIN__BIND_ADDRESS: admin.address,
    RESTATE_ADMIN__ADVERTISED_ADDRESS: admin.url,
    RESTATE_INGRESS__BIND_ADDRESS: ingress.address,
    RESTATE_INGRESS__ADVERTISED_ADDRESS: ingress.url,
    ...(settings.tuned && TUNING),
  });
  const read = (id) => ingress.post(`/visa/${id}/read`, {});
  await until('Restate to register the service', () => admin.post('/deployments', { uri: service.url }));
  await until('Restate to reach the service', () => read('nobody'));

  const send = (id, step) => ingress.post(`/visa/${id}/step`, step);
  return measureLoad({ folder, send, hasEnded: async (id) => (await read(id)).joined }, settings);
}
