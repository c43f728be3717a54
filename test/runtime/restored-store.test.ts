import { expect, jest, test } from '@jest/globals';
import { Unavailable } from '#api';
import { publish } from '../support/publish.js';
import { testRuntime, walkVisa } from '../support/runtime.js';

const enterBank = { type: 'EnterBranch', session_id: 's', branch: 'bank', command_id: 'c1' } as const;

/** From now on the runtime finds another store in place of its own, one that holds only a started session. */
async function restoreEarlierState(runtime) {
  const earlier = await testRuntime();
  await publish(earlier.api);
  await walkVisa(earlier.api, 's', 0);
  const { store } = earlier.runtime;
  jest.spyOn(runtime.store, 'read').mockImplementation(store.read.bind(store));
  jest.spyOn(runtime.store, 'append').mockImplementation(store.append.bind(store));
}

test.each([
  ['a new command', { ...enterBank, command_id: 'c2' }],
  ['a repeated command', enterBank],
])(
  'when the store is restored under a cached session, %s fails once and then follows the store',
  async (_, command) => {
    const { api, runtime } = await testRuntime();
    await publish(api);
    await walkVisa(api, 's', 0);
    await api.send(enterBank);
    await restoreEarlierState(runtime);

    await expect(api.send(command)).rejects.toThrow(Unavailable);
    expect(await api.send(command)).toMatchObject({ duplicate: false, events: [{ type: 'BranchEntered', seq: 3 }] });
  },
);

test('when the store is restored under the catalog, a change asks for a restart', async () => {
  const { api, runtime } = await testRuntime();
  await publish(api);
  await publish(api, 'second');
  await restoreEarlierState(runtime);
  await expect(publish(api, 'third')).rejects.toThrow('Restart this process.');
});
