export * from './json.js';
export * from './limits.js';
export * from './refusal.js';
export { bounded } from './schema/collections.js';
export * from './schema/command.js';
export * from './schema/event.js';
export * from './schema/parse.js';
export * from './schema/primitives.js';
export * from './schema/report.js';
export * from './schema/storyline.js';
export * from './schema/view.js';
export * from './wording.js';
export * from './candidates.js';
export * from './validator/index.js';
export * from './diagram.js';
export { compile, type CompiledGraph } from './compile.js';
export * from './decide/decide.js';
export type { Circumstances } from './decide/draft.js';
export * from './graph/exits.js';
export { isWithin, splitAddress, withoutItemKeys } from './session/address.js';
export * from './session/evolve.js';
export { Journal } from './session/journal.js';
export * from './session/snapshot.js';
export {
  activePositions,
  type Branch,
  type Fork,
  newSession,
  type PendingInput,
  type Position,
  type Session,
  unfinishedBranches,
} from './session/state.js';
export { type Timer, timerCommand, waitingTimers } from './session/timers.js';
export { view } from './view.js';
export { type Edge, edgesOf, type GraphNode, type Outline, outlineOf } from './validator/outline.js';
export { surveyOf } from './validator/survey.js';
