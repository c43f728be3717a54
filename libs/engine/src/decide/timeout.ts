import type { FireTimer } from '../schema/command.js';
import { positionAt } from '../session/state.js';
import { timersOf } from '../session/timers.js';
import type { Draft } from './draft.js';
import { takeExit } from './exit.js';
import { takeRuleInstead } from './settle.js';

/** A timer that is early, already taken or from an earlier visit does nothing, and is not a refusal. */
export function onFireTimer(draft: Draft, command: FireTimer): void {
  const position = positionAt(draft.session, command.branch);
  if (position?.status !== 'active' || position.visit !== command.visit) return;
  const timer = timersOf(draft.graph, draft.session, position).find(({ exit }) => exit.name === command.exit);
  if (!timer || timer.dueAt > draft.at) return;
  if (!takeRuleInstead(draft, position)) takeExit(draft, position, timer.exit);
}
