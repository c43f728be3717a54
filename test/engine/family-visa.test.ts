import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { StorylineSchema, validate } from '#engine';
import { enter, reopen, setData, start, Story, take } from '../support/story.js';

const { graph } = StorylineSchema.parse(
  parse(readFileSync(new URL('../../examples/family-visa.yaml', import.meta.url), 'utf8')),
);

const traveller = (name: string, passport_expires: string) => ({ travellers: { [name]: { passport_expires } } });
const annaAlone = () => new Story(graph).given(start({ purpose: 'holiday', ...traveller('anna', '2035-06-30') }));
const valid = (name: string) => take('check_passport', { exit: 'valid', branch: `passport[${name}]` });
const prove = (...proofs: string[]) => [
  enter('address'),
  ...proofs.flatMap((proof) => [enter(`address/${proof}`), take('check_proof')]),
];

test('it has no warnings', () => {
  expect(validate(graph).warnings).toEqual([]);
});

test('a family gets its visas', () => {
  const story = annaAlone().given(enter('passport[anna]'), valid('anna'));
  expect(story.view().steps).toMatchObject([{ node: 'screen', held_by: { error: 'data.screening is missing' } }]);

  expect(story.when(setData({ purpose: 'business', ...traveller('ben', '2030-07-14') }))).toEqual([
    'DataChanged',
    'BranchAdded passport[ben]',
    'BranchAdded invitation',
  ]);
  story.given(enter('passport[ben]'));
  expect(story.when(valid('ben'))).toBe('condition_not_met');
  story.given(take('check_passport', { exit: 'renew' }), take('renew_passport', { exit: 'later' }));
  expect(story.wait('P3D')).toMatchObject([{ data: { exit: 'remind' } }]);
  story.given(take('renew_passport', { exit: 'renewed', data: traveller('ben', '2040-01-18') }), valid('ben'));

  story.given(enter('invitation'), take('check_invitation'), reopen('invitation'), ...prove('lease', 'bill'));
  expect(story.when(setData({ screening: 'clear' }))).toBe('not_permitted');
  expect(story.when(setData({ screening: 'clear' }), 'screening')).toContain('BranchCompleted screening');
  expect(story.given(enter('invitation'), take('check_invitation')).steps()).toEqual(['review']);

  expect(story.when(take('review', { exit: 'redo_address' }), 'officer')).toContain('ForkOpened collect');
  expect(story.given(...prove('lease', 'tax')).steps()).toEqual(['review']);

  const approve = take('review', { exit: 'approve' });
  expect(story.when(approve)).toBe('not_permitted');
  expect(story.when(approve, 'officer')).toBe('condition_not_met');
  expect(story.when({ ...approve, data: { funds_confirmed: true } }, 'officer')).toContain('SessionCompleted approved');
  expect(story.view().data.decision).toBe('approved');
});

test('a flag stops it, before the join or after', () => {
  const inReview = annaAlone().given(enter('passport[anna]'), valid('anna'), ...prove('bill', 'tax'));
  expect(inReview.when(setData({ screening: 'clear' }), 'screening')).toContain('JoinFired collect');
  for (const story of [annaAlone(), inReview]) {
    expect(story.when(setData({ screening: 'flagged' }), 'screening')).toContain('SessionAborted refused');
    expect(story.view().data.decision).toBe('refused');
  }
});

test('it expires after fourteen days, and can be withdrawn', () => {
  expect(annaAlone().wait('P14D').at(-1)).toEqual({ type: 'SessionAborted', data: { node: 'expired' } });
  expect(annaAlone().when(take('collect', { exit: 'withdraw' }))).toContain('SessionAborted withdrawn');
});
