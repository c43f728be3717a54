import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { chainHash, type StoredRecord } from '#event-store';
import { verifyBundle } from '#runtime';
import { collect } from '../support/collect.js';
import { publish } from '../support/publish.js';
import { testRuntime, walkVisa } from '../support/runtime.js';
import { type FreshStore, queryPostgres } from '../support/stores.js';

// The visa session's records hold seq 1-2 (start), 3, 4-5 (passport), 6, 7-8 (bank), 9, 10-13 (invite and the join).
type Bodies = { body: any; hash: string }[];

function rechained(records: Bodies): Bodies {
  let hash = '';
  return records.map(({ body }) => ({ body, hash: (hash = chainHash(hash, JSON.stringify(body))) }));
}

function forgeEarlyJoin(records: Bodies) {
  records[4]!.body.events.push(
    { type: 'JoinFired', data: { node: 'collect', to: 'submit', branch: null } },
    { type: 'SessionCompleted', data: { node: 'submit' } },
  );
  return rechained(records.slice(0, 5));
}

/** An erasure's record, which is chained to the hash that it names. */
function tombstone(records: Bodies, session_id: string, ...more: object[]): Bodies {
  const { body: last, hash: last_hash } = records.at(-1)!;
  const data = { last_seq: 13, last_hash, storyline: 'visa', version: 1, agent_name: 'Visa' };
  const command = { type: 'EraseSession', session_id, command_id: '#erase' };
  const body = { ...last, seq: 14, command, events: [{ type: 'SessionErased', data }, ...more] };
  return [{ body, hash: chainHash(last_hash, JSON.stringify(body)) }];
}

const edited = (edit: (records: Bodies) => unknown) => (records: Bodies) => (edit(records), records);

const TAMPERINGS: [name: string, tamper: (records: Bodies) => Bodies, code: string, seq: number][] = [
  ['an edited actor', edited((r) => (r[2]!.body.actor = 'someone')), 'hash_mismatch', 4],
  ['an edited event', edited((r) => (r[2]!.body.events[1].data.branch = 'bank')), 'decision_mismatch', 5],
  ['an event dropped from a record', edited((r) => r[4]!.body.events.pop()), 'decision_mismatch', 8],
  ['a dropped record', (r) => r.toSpliced(3, 1), 'sequence_broken', 6],
  ['a dropped first record', (r) => r.slice(1), 'sequence_broken', 1],
  ['two records swapped', (r) => r.toSpliced(2, 2, r[3]!, r[2]!), 'sequence_broken', 4],
  ['two events swapped', edited((r) => r[6]!.body.events.reverse()), 'decision_mismatch', 10],
  ['an inserted record', (r) => r.toSpliced(2, 0, r[1]!), 'sequence_broken', 4],
  ['an early JoinFired with a correct chain', forgeEarlyJoin, 'decision_mismatch', 9],
  [
    'a time turned back, rechained',
    (r) => rechained(edited(() => (r[3]!.body.at = '2001-01-01T00:00:00.000Z'))(r)),
    'time_reversed',
    6,
  ],
  [
    'a time turned back in another spelling, rechained',
    (r) => rechained(edited(() => (r[6]!.body.at = 'Mon, 01 Jan 2001 00:00:00 GMT'))(r)),
    'record_unreadable',
    10,
  ],
  ['another storyline, rechained', (r) => rechained(edited(() => (r[3]!.body.storyline = 'x'))(r)), 'wrong_session', 6],
  ['a record of nonsense', edited((r) => (r[1]!.body = { v: 1 })), 'record_unreadable', 3],
  // These come last, because a projector that meets them marks the session as erased.
  [
    'a forged ending behind an erasure',
    (r) => tombstone(r, 's', r[0]!.body.events[0], { type: 'SessionCompleted', data: { node: 'submit' } }),
    'record_unreadable',
    1,
  ],
  ["another session's erasure", (r) => tombstone(r, 'other'), 'wrong_session', 1],
];

const parsed = (records: StoredRecord[]): Bodies => records.map(({ body, hash }) => ({ body: JSON.parse(body), hash }));

/** Replaces a stream's rows behind the product's back. */
async function overwrite({ options }: FreshStore, stream: string, records: Bodies) {
  const rows = records.map(({ body, hash }, index) => [
    stream,
    index + 1,
    Buffer.from(hash, 'hex'),
    JSON.stringify(body),
  ]);
  if (options.databaseUrl) {
    await queryPostgres(options.databaseUrl, 'DELETE FROM storylines_records WHERE stream = $1', [stream]);
    const insert = 'INSERT INTO storylines_records (stream, revision, hash, body) VALUES ($1, $2, $3, $4)';
    for (const row of rows) await queryPostgres(options.databaseUrl, insert, row);
    return;
  }
  const db = new Sqlite(join(options.dataDir, 'events.db'));
  const id = '(SELECT id FROM streams WHERE name = ?)';
  db.prepare(`DELETE FROM records WHERE stream = ${id}`).run(stream);
  for (const row of rows)
    db.prepare(`INSERT INTO records (stream, revision, hash, body) VALUES (${id}, ?, ?, ?)`).run(row);
  db.close();
}

describe.each(['sqlite', 'postgres'] as const)('in the %s store', (name) => {
  async function completedVisa() {
    const { api, runtime, store } = await testRuntime(name);
    await publish(api);
    const { events } = await walkVisa(api, 's');
    await walkVisa(api, 'honest');
    await runtime.catchUp();
    const records = parsed(await runtime.store.read('session-s', 0, 100));
    return { api, runtime, store, records, receipt: `${events.at(-1)!.seq}:${events.at(-1)!.hash}` };
  }

  test('verify names the first bad event of each tampering', async () => {
    const { api, store, records, receipt } = await completedVisa();
    expect(await api.verify('s', { expect: receipt })).toMatchObject({ ok: true });
    for (const [tampering, tamper, code, seq] of TAMPERINGS) {
      await overwrite(store, 'session-s', tamper(structuredClone(records)));
      const { ok, problems } = await api.verify('s');
      expect({ tampering, ok, first: problems[0] }).toMatchObject({ tampering, ok: false, first: { code, seq } });
    }
  });

  test('a receipt catches a history that was rewritten whole, or cut short', async () => {
    const { api, store, records, receipt } = await completedVisa();
    records[2]!.body.actor = 'someone';
    await overwrite(store, 'session-s', rechained(records));
    expect(await api.verify('s')).toMatchObject({ ok: true });
    expect((await api.verify('s', { expect: receipt })).problems).toMatchObject([
      { code: 'receipt_mismatch', seq: 13 },
    ]);

    await overwrite(store, 'session-s', rechained(records.slice(0, 3)));
    expect((await api.verify('s')).problems).toMatchObject([{ code: 'history_cut_short', seq: 6 }]);
    await api.rebuild();
    expect((await api.verify('s', { expect: receipt })).problems).toMatchObject([{ code: 'receipt_missing', seq: 13 }]);
  });

  test('verify --all finds a session that lost its first record, or all of them', async () => {
    const { api, store, records } = await completedVisa();
    for (const left of [records.slice(1), []]) {
      await overwrite(store, 'session-s', left);
      const verdicts = (await collect(api.verifyAll())).map(({ session_id, ok }) => [session_id, ok]);
      expect(verdicts.sort()).toEqual([
        ['honest', true],
        ['s', false],
      ]);
    }
  });

  test('an edited graph is caught even while the process has the true one cached', async () => {
    const { api, runtime, store, records } = await completedVisa();
    const stream = `graph-${records[0]!.body.events[0].data.graph_hash}`;
    const graph = parsed(await runtime.store.read(stream, 0, 1));
    graph[0]!.body.events[0].data.graph.nodes[1].exits[0].ai_criteria = 'anything goes';
    await overwrite(store, stream, rechained(graph));
    expect((await api.verify('s')).problems).toMatchObject([{ code: 'graph_mismatch', seq: 1 }]);
  });

  test('a read model that differs from a replay is caught', async () => {
    const { api, store, records } = await completedVisa();
    records[0]!.body.command.subject = records[0]!.body.events[0].data.subject = 'someone else';
    await overwrite(store, 'session-s', rechained(records));
    expect((await api.verify('s')).problems).toMatchObject([{ code: 'read_model_mismatch' }]);
  });
});

describe('in a bundle', () => {
  async function exported() {
    const { api } = await testRuntime();
    await publish(api);
    await walkVisa(api, 's');
    return (await collect(api.export('s'))).join('').trimEnd().split('\n');
  }

  test('verify names the first bad event of each tampering', async () => {
    const [header, ...lines] = await exported();
    const records = lines.slice(0, -1).map((line) => ({ body: JSON.parse(line).record, hash: JSON.parse(line).hash }));
    for (const [tampering, tamper, code, seq] of TAMPERINGS) {
      const forged = tamper(structuredClone(records)).map(({ body, hash }, i) => ({
        revision: i + 1,
        hash,
        record: body,
      }));
      const { problems } = await verifyBundle([
        header!,
        ...[...forged, { records: forged.length }].map((line) => JSON.stringify(line)),
      ]);
      expect({ tampering, first: problems[0] }).toMatchObject({ tampering, first: { code, seq } });
    }
  });

  test('a file that is cut short, has another graph or is no bundle is named as that', async () => {
    const lines = await exported();
    const firstCode = async (changed: string[]) => (await verifyBundle(changed)).problems[0]?.code;
    expect(await firstCode(lines.slice(0, 4))).toBe('history_cut_short');
    expect(await firstCode(lines.with(0, lines[0]!.replace('Check passport', 'Skip passport')))).toBe('graph_mismatch');
    await expect(verifyBundle(['a,b'])).rejects.toThrow('not an audit bundle');
    await expect(verifyBundle(lines.with(0, lines[0]!.replace('"v":1', '"v":2')))).rejects.toThrow(
      'Upgrade Storylines',
    );
  });

  test('a BOM, CRLF and blank lines change nothing', async () => {
    const saved = `\uFEFF${(await exported()).join('\r\n')}\r\n\r\n`;
    expect(await verifyBundle(saved.split('\n'))).toMatchObject({ ok: true, seq: 13 });
  });
});
