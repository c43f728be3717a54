import assert from 'node:assert/strict';
import type { Storylines } from '#api';
import type { History } from './history.js';

/** All that the read model tells: every session as listed, and every storyline's statistics. */
async function projection(storylines: Storylines, history: History) {
  const sessions: any[] = [];
  let cursor: string | null = null;
  do {
    const page = await storylines.listSessions({ limit: 1000, cursor });
    sessions.push(...page.sessions);
    cursor = page.next_cursor;
  } while (cursor);
  const statistics = await Promise.all([...history.published.keys()].map((key) => storylines.statistics(key)));
  return { sessions, statistics };
}

/** What must hold once the faults have stopped and all the work is done. */
export async function checkOutcome(storylines: Storylines, history: History, nowMs: number): Promise<void> {
  const begun = new Map([...history.sessions].filter(([, { status }]) => status !== 'new'));
  const live = await projection(storylines, history);
  assert.equal(live.sessions.length, begun.size, 'the read model lists other sessions than the store has');

  for (const { session_id: id, status, seq, nodes } of live.sessions) {
    const session = begun.get(id)!;
    assert.equal(`${status} at ${seq}`, `${session.status} at ${session.seq}`, `the read model is wrong about ${id}`);
    if (status === 'erased') assert.equal((await history.read(`session-${id}`, 0, 2)).length, 1, `${id} is not erased`);
    if (status !== 'active') continue;
    const standing = new Set(session.joins!.nodes.values());
    assert.equal(String(nodes.toSorted()), String([...standing].sort()), `the read model is wrong about ${id}`);
    assert.equal(session.unjudged.size, 0, `a message of ${id} has no verdict`);
    session.timers!.checkNoneIsOverdue(nowMs);
    const [shown, replayed] = [await storylines.getSession(id), await storylines.replay(id)];
    assert.equal(JSON.stringify(shown), JSON.stringify(replayed), `the read model of ${id} differs from a replay`);
  }

  let verified = 0;
  for await (const verification of storylines.verifyAll()) {
    assert(verification.ok, `verify failed: ${JSON.stringify(verification)}`);
    verified++;
  }
  assert.equal(verified, begun.size, 'verify missed a session');

  await storylines.rebuild();
  assert.deepEqual(await projection(storylines, history), live);
}
