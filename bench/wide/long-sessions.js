import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { times } from '../harness/numbers.js';
import { sessionSteps } from '../harness/workload.js';
import { commandsFor, publish } from '../ours/graphs.js';
import { sharing } from './scenario.js';
import { ROUNDS } from './shapes.js';

const commandOf = commandsFor(ROUNDS);

async function grow(other, session_id, events) {
  const send = (command) => other.send(command, { minimal: true });
  await send(commandOf(session_id, { action: 'start' }));
  for (let seq = 0; seq < events;) {
    for (const step of sessionSteps().slice(1)) await send(commandOf(session_id, step));
    seq = (await send({ type: 'TakeExit', session_id, node: 'review', exit: 'again' })).events.at(-1).seq;
  }
}

/** A session for each take, so that each is cold once. They grow together, and later interfaces find them there. */
async function longSession({ other, size, take, rounds }) {
  const ids = times(rounds + 1, (index) => `long-${size}-${index}`);
  await publish(other, ROUNDS);
  await other.getSession(ids[0]).catch(() => Promise.all(ids.map((id) => grow(other, id, size))));
  return ids[take];
}

const onLongSession = (work, needs, run) => ({
  work,
  needs,
  async prepare(given) {
    const id = await longSession(given);
    return (api) => run(api, id, given.size);
  },
});

async function setData(api, session_id, count) {
  for (let sent = 0; sent < count; sent++) {
    await api.send({ type: 'SetData', session_id, command_id: randomUUID(), data: { note: randomUUID() } });
  }
}

async function readEvents(api, id, size) {
  let read = 0;
  for (let after = 0; after !== null;) {
    const { events, next_cursor } = await api.getEvents(id, { after, limit: 1_000 });
    read += events.length;
    after = next_cursor;
  }
  assert(read >= size);
}

const exportAs = (format) =>
  onLongSession(`Export as ${format}`, 'export', async (api, id, size) => {
    assert((await api.export(id, { format })).split('\n').length > size / 2);
  });

/** @type {import('./scenario.js').Scenario[]} */
export const LONG_SESSIONS = sharing({ group: 'long', size: 1_000, of: 'events' }, [
  onLongSession('The first command on a cold session', 'send', (api, id) => setData(api, id, 1)),
  onLongSession('20 more commands on it', 'send', (api, id) => setData(api, id, 20)),
  onLongSession('Its view', 'getSession', async (api, id, size) => assert((await api.getSession(id)).seq >= size)),
  onLongSession('All its events', 'getEvents', readEvents),
  onLongSession('Replay', 'replay', async (api, id, seq) => assert((await api.replay(id, { seq })).seq > seq / 2)),
  onLongSession('Timeline', 'timeline', async (api, id) => assert((await api.timeline(id)).branches.length > 0)),
  onLongSession('Verify', 'verify', async (api, id) => assert((await api.verify(id)).ok)),
  exportAs('jsonl'),
  exportAs('csv'),
  {
    work: 'Verify an exported file',
    needs: 'verifyBundle',
    async prepare(given) {
      const bundle = await text(given.other.export(await longSession(given)));
      return (api) => api.verifyBundle(bundle);
    },
  },
  {
    work: 'Erase',
    needs: 'erase',
    once: true,
    async prepare({ other, size }) {
      const session_id = randomUUID();
      await publish(other, ROUNDS);
      await grow(other, session_id, size);
      return (api) => api.erase({ session_id });
    },
  },
]);
