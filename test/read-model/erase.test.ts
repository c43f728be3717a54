import { describe, expect, jest, test } from '@jest/globals';
import { queryPostgres, STORES } from '../support/stores.js';
import { FAMILY, openWorld, type World } from './world.js';

const MARKER = 'Zq7-marker';

async function startMarked(world: World, id: string) {
  await world.start(id, FAMILY, {
    subject: MARKER,
    data: { people: [MARKER, `${MARKER}2`], scan: MARKER.repeat(900) },
  });
  await world.clear(id, `passport[${MARKER}]`, 5, 'check');
}

async function everythingKept(world: World) {
  const { databaseUrl } = world.place.options;
  if (!databaseUrl) return world.readModelBytes();
  const tables = ['sessions', 'marks', 'counters', 'checkpoints'];
  const rows = tables.map((table) => queryPostgres(databaseUrl, `SELECT * FROM storylines_read_${table}`));
  return JSON.stringify(await Promise.all(rows));
}

describe.each(STORES)('erasing on %s', (name) => {
  test('leaves no byte, among many rows, after a crashed rebuild, with another projector running', async () => {
    const world = await openWorld(name);
    const [serving, erasing] = [await world.reader(), await world.reader()];
    await startMarked(world, 'a');
    for (let round = 0; round < 4; round++) {
      await Promise.all(
        Array.from({ length: 30 }, (_, index) =>
          world.start(`${index}-${round}`, FAMILY, { subject: `Z${index}`, data: { people: [`Z${round}-${index}`] } }),
        ),
      );
      await world.send('a', { type: 'SetData', data: { [`note${round}`]: MARKER } });
      await serving.projector.catchUp();
    }
    jest.spyOn(erasing.readModel, 'promote').mockRejectedValue(new Error('killed'));
    await expect(erasing.projector.rebuild()).rejects.toThrow('killed');
    expect(await serving.ids({ subject: MARKER })).toEqual(['a']);
    void serving.run();

    await world.erase('a');
    await erasing.projector.purge();
    expect(await serving.ids({ subject: MARKER })).toEqual([]);
    expect(await serving.ids({ status: 'erased' })).toEqual(['a']);
    expect(await serving.queries.statistics('visa')).toMatchObject({
      sessions: { active: 120, erased: 1 },
      branches: [{ branch: 'passport', waiting: 120, completed: 0 }],
    });
    const kept = await everythingKept(world);
    expect(kept).toContain('Z3-29');
    expect(kept).not.toContain(MARKER);
  });

  test.each(['catchUp', 'rebuild'] as const)('is not undone by a %s that had read the content', async (work) => {
    const world = await openWorld(name);
    const [slow, erasing] = [await world.reader(), await world.reader()];
    await startMarked(world, 'a');
    const commit = slow.readModel.commit.bind(slow.readModel);
    jest.spyOn(slow.readModel, 'commit').mockImplementationOnce(async (...batch) => {
      expect(JSON.stringify(batch)).toContain(MARKER);
      await world.erase('a');
      await erasing.projector.purge();
      return commit(...batch);
    });
    await slow.projector[work]();
    expect((await slow.queries.projected('a'))?.snapshot[0]).toBe('erased');
    expect(await everythingKept(world)).not.toContain(MARKER);
  });

  test('works for a session that never started, and for one seen only in part', async () => {
    const world = await openWorld(name);
    const { projector, queries, ids } = await world.reader();
    await world.refuse('never');
    await world.start('part');
    await projector.catchUp();
    expect([(await queries.load('never')).status, await ids()]).toEqual(['new', ['part']]);
    await world.clear('part', 'bank');
    for (const id of ['never', 'part']) await world.erase(id);
    await world.refuse('part');
    expect(await queries.view(await queries.load('part'))).toMatchObject({ status: 'erased', seq: 6, steps: [] });
    await projector.purge();
    expect(await ids({ status: 'erased' })).toEqual(['part', 'never']);
    expect(await ids({ status: 'active' })).toEqual([]);
    expect(world.logged).toEqual([]);
  });
});
