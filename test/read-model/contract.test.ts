import { describe, expect, test } from '@jest/globals';
import type { Changes, ReadModel, Role, WrittenRow } from '#read-model';
import { Random } from '../support/random-storyline.js';
import { DATABASES, freshPlace, openModel } from './world.js';

const row = (serial: number, fields: Partial<WrittenRow> = {}): WrittenRow => ({
  serial,
  sessionId: `s${serial}`,
  revision: 1,
  idleAt: null,
  timerAt: null,
  inputAt: null,
  state: '[]',
  tally: '[]',
  data: '{}',
  ...fields,
});

const changes = (some: Partial<Changes>): Changes => ({ removed: [], rows: [], marks: [], counts: [], ...some });

async function write(model: ReadModel, some: Partial<Changes>, role: Role = 'live') {
  const from = await model.checkpoint(role);
  return (await model.commit(from, from.progress, changes(some)))!;
}

async function serials(model: ReadModel, terms: [string, ...string[]], more = {}) {
  const found = await model.search({ terms, idleSince: undefined, beforeSerial: undefined, limit: 1000, ...more });
  return found.map(({ serial }) => serial);
}

describe.each(DATABASES)('the read model on %s', (name) => {
  const open = async () => openModel(await freshPlace(name));

  test('of two commits from one checkpoint, one is written whole and the other not at all', async () => {
    const place = await freshPlace(name);
    const models = await Promise.all([openModel(place), openModel(place)]);
    const from = await models[0].checkpoint('live');
    const results = await Promise.all(
      models.map((model, index) => {
        const batch = changes({ rows: [row(index + 1)], counts: [['visa', 'n', 1]] });
        return model.commit(from, { ...from.progress, position: `p${index}` }, batch);
      }),
    );
    const winner = results.findIndex(Boolean);
    expect(results[1 - winner]).toBeUndefined();
    expect(await models[1].checkpoint('live')).toEqual(results[winner]);
    expect(await models[1].rows('live', ['s1', 's2'])).toMatchObject([{ serial: winner + 1 }]);
    expect(await models[1].counters('visa')).toEqual([['n', 1]]);
  });

  test('a commit that fails halfway leaves nothing', async () => {
    const model = await open();
    const before = await write(model, { rows: [row(1)] });
    const clash = write(model, { rows: [row(2), row(3, { sessionId: 's1' })] });
    await expect(clash).rejects.toMatchObject({ message: expect.stringMatching(/unique/i) });
    expect(await model.checkpoint('live')).toEqual(before);
    expect(await model.rows('live', ['s2'])).toEqual([]);
  });

  test('a search agrees with a plain filter, for any terms, idleness and page', async () => {
    const [model, random] = [await open(), new Random(1)];
    const sessions = Array.from({ length: 700 }, (_, index) => ({
      serial: index + 1,
      terms: ['all', ...random.some(['a', 'b']), ...random.some(['rare'], 2)],
      idleAt: random.chance(30) ? null : random.below(100),
    }));
    const marks = (change: 1 | -1, of: typeof sessions) =>
      of.flatMap(({ serial, terms }) => terms.map((term): Changes['marks'][0] => [term, serial, change]));
    await write(model, {
      rows: sessions.map(({ serial, idleAt }) => row(serial, { idleAt })),
      marks: marks(1, sessions),
    });
    const gone = sessions.splice(140, 130);
    await write(model, { removed: gone.map(({ serial }) => serial), marks: marks(-1, gone) });
    for (let round = 0; round < 150; round++) {
      const terms: [string, ...string[]] = [random.pick(['all', 'a', 'rare']), ...random.some(['a', 'b', 'rare'], 25)];
      const idleSince = random.chance(50) ? random.below(100) : undefined;
      const beforeSerial = random.chance(70) ? 1 + random.below(700) : undefined;
      const limit = random.pick([1, 2, 51, 1000]);
      const expected = sessions
        .filter((session) => terms.every((term) => session.terms.includes(term)))
        .filter(({ idleAt }) => idleSince === undefined || (idleAt ?? Infinity) <= idleSince)
        .map(({ serial }) => serial)
        .filter((serial) => serial < (beforeSerial ?? Infinity));
      expect(await serials(model, terms, { idleSince, beforeSerial, limit })).toEqual(
        expected.reverse().slice(0, limit),
      );
    }
  });

  test('terms and counters may be long, or hold any character', async () => {
    const model = await open();
    const random = new Random(2);
    const long = Array.from({ length: 9000 }, () => String.fromCodePoint(0x4e00 + random.below(9000))).join('');
    const texts = [long, `${long}x`, 'a\0b', 'a\0c', `'"\\?$1{},`, 'NULL'];
    await write(model, {
      rows: texts.map((_, index) => row(index + 1)),
      marks: texts.map((text, index) => [text, index + 1, 1]),
      counts: texts.map((text, index) => ['visa', text, index + 1]),
    });
    for (const [index, text] of texts.entries()) expect(await serials(model, [text])).toEqual([index + 1]);
    expect(new Map(await model.counters('visa'))).toEqual(new Map(texts.map((text, index) => [text, index + 1])));
  });

  test('what is due comes in pages, by time and then by id', async () => {
    const model = await open();
    const times = { b: 20, a: 20, C: 20, d: 10, e: 31 };
    const rows = Object.entries(times).map(([sessionId, timerAt], index) => row(index + 1, { sessionId, timerAt }));
    await write(model, { rows: [...rows, row(9, { inputAt: 5 })] });
    const first = await model.due('timer', 30, undefined, 2);
    expect(first).toEqual([
      { sessionId: 'd', at: 10 },
      { sessionId: 'C', at: 20 },
    ]);
    expect((await model.due('timer', 30, first[1], 9)).map((due) => due.sessionId)).toEqual(['a', 'b']);
    expect(await model.due('input', Infinity, undefined, 9)).toEqual([{ sessionId: 's9', at: 5 }]);
  });

  test('the next generation is unseen until it goes live, and sweeping takes only the dead', async () => {
    const model = await open();
    const content = (serial: number): Partial<Changes> => ({
      rows: [row(serial, { sessionId: 's', timerAt: serial })],
      marks: [['all', serial, 1]],
      counts: [['visa', 'n', serial]],
    });
    const seen = async () => [
      await serials(model, ['all']),
      (await model.counters('visa')).map(([, count]) => count),
      (await model.due('timer', 9, undefined, 9)).map(({ at }) => at),
      (await model.rows('live', ['s'])).map(({ serial }) => serial),
    ];
    const stale = await model.checkpoint('live');
    const live = await write(model, content(1));
    const abandoned = await write(model, content(2), 'next');
    await model.restartNext();
    expect(await model.commit(abandoned, abandoned.progress, changes({}))).toBeUndefined();
    const next = await write(model, content(3), 'next');
    await model.sweep();
    expect([await model.promote(live, abandoned), await model.promote(stale, next)]).toEqual([false, false]);
    expect(await seen()).toEqual([[1], [1], [1], [1]]);
    expect(await model.promote(live, next)).toBe(true);
    await model.sweep();
    expect(await seen()).toEqual([[3], [3], [3], [3]]);
    for (const from of [live, next]) expect(await model.commit(from, from.progress, changes({}))).toBeUndefined();
  });
});
