import { VISA_BRANCHES } from '../harness/workload.js';

/** The join as an application would write it, for peers that only keep state. It is the cheapest way to use them. */
export function advance(state, { action, branch }) {
  if (action === 'start') {
    if (state) throw new Error('The session exists.');
    return { pending: VISA_BRANCHES, active: [], joined: false };
  }
  const from = action === 'enter' ? 'pending' : 'active';
  if (!state?.[from].includes(branch)) throw new Error(`${branch} is not ${from}.`);
  const pending = state.pending.filter((it) => it !== branch);
  const active = action === 'enter' ? [...state.active, branch] : state.active.filter((it) => it !== branch);
  return { pending, active, joined: pending.length + active.length === 0 };
}
