import { CHARACTERS_PER_STEP } from '../expression/values.js';
import { bytesOver, jsonDepth, type JsonObject } from '../json.js';
import { Refusal } from '../refusal.js';
import type { Draft } from './draft.js';
import { followData } from './fork.js';
import { checkProtectedData } from './permissions.js';

/** Checks the session's data after `change` has gone into it. */
export function checkDataLimits(draft: Draft, change: JsonObject): void {
  const { dataBytes, dataDepth } = draft.limits;
  if (jsonDepth(change) > dataDepth) {
    throw new Refusal('limit_exceeded', `data is nested more than ${dataDepth} levels deep. Flatten it.`);
  }
  const text = JSON.stringify(draft.session.data);
  const bytes = bytesOver(text, dataBytes);
  if (bytes) {
    throw new Refusal(
      'limit_exceeded',
      `The session's data would be ${bytes} bytes, and the limit is ${dataBytes}. Keep documents elsewhere and link to them.`,
    );
  }
  draft.spend(text.length / CHARACTERS_PER_STEP);
}

/** Applies a merge patch, and says whether that changed anything. The open forks are yet to follow it. */
export function patchData(draft: Draft, patch: JsonObject): boolean {
  const before = draft.session.data;
  draft.emit({ type: 'DataChanged', data: { patch } });
  if (draft.session.data === before) return false;
  checkDataLimits(draft, patch);
  return true;
}

/** Applies the patch on a caller's command. */
export function changeData(draft: Draft, patch: JsonObject, roles: readonly string[]): void {
  const before = draft.session.data;
  patchData(draft, patch);
  checkProtectedData(draft, before, roles);
  followData(draft, draft.session.root);
  draft.unsettleAll();
}
