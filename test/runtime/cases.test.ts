import { expect, test } from '@jest/globals';
import { CASES, runCase } from '../support/cases.js';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { answerOf, testRuntime } from '../support/runtime.js';
import { STORES } from '../support/stores.js';
import { verifyBundle } from '#runtime';

test.each(STORES)('every case holds in process on %s, and replays, verifies and exports', async (store) => {
  const { api } = await testRuntime(store);
  for (const [index, story] of CASES.entries()) {
    const id = `case-${index}`;
    await publish(api, id, story.graph);
    const views: any[] = [];
    await runCase(story, {
      storyline: id,
      sessionId: id,
      async send(command) {
        const answer = await answerOf(api.send(command));
        if (answer.session) views.push(answer.session);
        return answer;
      },
      status: async () => (await api.getSession(id)).status,
    });

    expect(views.length).toBeGreaterThan(0);
    for (const view of views) expect(await api.replay(id, { seq: view.seq })).toEqual(view);
    const verification = await api.verify(id);
    expect(verification).toMatchObject({ ok: true, problems: [], seq: (await api.getSession(id)).seq });
    expect(await verifyBundle((await collect(api.export(id))).join('').split('\n'))).toEqual(verification);
  }
  const all = await collect(api.verifyAll());
  expect(all.map(({ session_id, ok }) => [session_id, ok])).toEqual(CASES.map((_, index) => [`case-${index}`, true]));
});
