import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import type { Judge } from '#api';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { answerOf, testRuntime, walkVisa } from '../support/runtime.js';

const at = (minute: number) => `2030-01-15T09:${String(minute).padStart(2, '0')}:00.000Z`;

/** One command a minute. The second is refused. */
async function history(reason = 'valid until 2035', actor = 'desk') {
  let now = 0;
  const { api } = await testRuntime('sqlite', { now: () => now });
  await publish(api);
  const commands = [
    { type: 'StartSession', storyline: 'visa', reason: 'asked by phone' },
    { type: 'TakeExit', node: 'collect', exit: 'all documents cleared' },
    { type: 'EnterBranch', branch: 'passport' },
    { type: 'EnterBranch', branch: 'bank' },
    { type: 'TakeExit', node: 'p1', actor, reason },
  ] as const;
  for (const [minute, command] of commands.entries()) {
    now = Date.parse(at(minute));
    await answerOf(api.send({ ...command, session_id: 's' }));
  }
  return api;
}

test('replay gives the view at a time, or between two events of one command', async () => {
  const api = await history();
  const statuses = async (moment: object) =>
    (await api.replay('s', moment)).forks[0]?.branches.map(({ status }) => status);
  expect(await statuses({ at: '2030-01-15T10:02:59+01:00' })).toEqual(['active', 'pending', 'pending']);
  expect(await statuses({ at: at(3) })).toEqual(['active', 'active', 'pending']);
  expect(await statuses({ seq: 6 })).toEqual(['active', 'active', 'pending']);
  expect(await statuses({})).toEqual(['completed', 'active', 'pending']);
  expect(await api.replay('s', { seq: 1 })).toMatchObject({ seq: 1, forks: [], options: [] });
  expect(await answerOf(api.replay('s', { seq: 8 }))).toMatchObject({
    detail: "seq must be at most 7, the session's last.",
  });
  expect(await answerOf(api.replay('s', { at: '2029-01-01T00:00:00Z' }))).toMatchObject({ code: 'session_not_found' });
});

test('the timeline tells who did what and why, what was refused, and the time in each branch', async () => {
  const { entries, branches } = await (await history()).timeline('s');
  expect(entries.map(({ actor, summary, reason }) => [actor, summary.split('. ')[0], reason])).toEqual([
    [null, 'Started on "collect", in version 1 of "visa".', 'asked by phone'],
    [null, 'Opened the fork at "collect", which needs 3 of: "passport", "bank", "invite".', undefined],
    [null, 'Refused TakeExit "all documents cleared" on "collect" (join_is_automatic)', undefined],
    [null, 'Entered branch "passport" at "p1".', undefined],
    [null, 'Entered branch "bank" at "b1".', undefined],
    ['desk', 'Took exit "passport ok" of "p1" in branch "passport" to "collect".', 'valid until 2035'],
    ['desk', 'Completed branch "passport".', undefined],
  ]);
  expect(branches).toEqual([
    {
      branch: 'passport',
      entered_at: at(2),
      ended_at: at(4),
      outcome: 'completed',
      duration_ms: 120_000,
      ended_by: 'desk',
    },
    { branch: 'bank', entered_at: at(3), ended_at: null, outcome: 'active', duration_ms: null, ended_by: null },
  ]);
});

test("in the CSV export users' text stays text", async () => {
  const api = await history('=HYPERLINK("x"), 护照\nnext line', '@desk');
  const text = (await collect(api.export('s', { format: 'csv' }))).join('');
  expect(text.startsWith('\uFEFFsession_id,seq,at,activity,')).toBe(true);
  const rows = parse(text, { columns: true, bom: true });
  expect(rows).toHaveLength(7);
  expect(rows[5]).toMatchObject({
    session_id: 's',
    seq: '6',
    at: at(4),
    activity: 'ExitTaken passport ok',
    branch: 'passport',
    actor: "'@desk",
    actor_verified: 'no',
    reason: '\'=HYPERLINK("x"), 护照\nnext line',
  });
});

test('the timeline cuts a long reason between characters', async () => {
  const { entries } = await (await history('🛂'.repeat(600))).timeline('s');
  expect(entries[5]?.reason).toBe(`${'🛂'.repeat(499)}…`);
});

test("a judge's choice that met a limit still verifies after the limit is raised", async () => {
  const choice = (branch: string, node: string) => ({ branch, node, exit: `${branch} ok`, visit: 2, reason: 'Shown.' });
  const choices = [choice('passport', 'p1'), choice('bank', 'b1')];
  const judge: Judge = { deadlineMs: 1, judge: async () => ({ model: 'm', outcome: 'judged', reason: '', choices }) };
  const { api, another } = await testRuntime('sqlite', { judge, limits: { commandEvents: 5 } });
  await publish(api);
  await walkVisa(api, 's', 0);
  const { events } = await api.send({ type: 'SubmitInput', session_id: 's', text: 'Both are attached.' });
  expect(events[1]?.data).toMatchObject({ choices: [{ branch: 'passport' }, { refused: 'limit_exceeded' }] });
  expect(await (await another({ limits: {} })).api.verify('s')).toMatchObject({ ok: true, seq: 7 });
});
