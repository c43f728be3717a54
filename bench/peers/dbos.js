// DBOS's fastest form: a command is acknowledged once it is in the workflow's inbox, before it is judged.
import { DBOS } from '@dbos-inc/dbos-sdk';
import { startPostgres } from '../../dist/tools/services/postgres.js';
import { measureLoad } from '../harness/load.js';
import { advance } from './own-join.js';

const PATIENCE_S = 60;

const visa = DBOS.registerWorkflow(
  async (start) => {
    let state = advance(undefined, start);
    while (!state.joined) state = advance(state, await DBOS.recv('step', PATIENCE_S));
    return state;
  },
  { name: 'visa' },
);

export async function measure(settings) {
  const { url } = await startPostgres();
  DBOS.setConfig({ name: 'visa', systemDatabaseUrl: url, runAdminServer: false, enableOTLP: false, logLevel: 'error' });
  await DBOS.launch();

  const running = new Map();
  const target = {
    inProcess: true,
    hasDatabase: true,
    async send(id, step) {
      if (step.action === 'start') running.set(id, await DBOS.startWorkflow(visa, { workflowID: id })(step));
      else await DBOS.send(id, step, 'step');
    },
    finish: (id) =>
      running
        .get(id)
        .getResult()
        .finally(() => running.delete(id)),
    hasEnded: async (id) => (await DBOS.getResult(id, PATIENCE_S)).joined,
  };
  return measureLoad(target, settings).finally(() => DBOS.shutdown());
}
