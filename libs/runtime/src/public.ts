import type { Storylines } from '#api';
import { openRuntime, type RuntimeOptions } from './runtime.js';

export type * from '#api';
export { isRefusal, Unavailable } from '#api';
export {
  type CommandInput,
  type GraphInput,
  Refusal,
  type Report,
  type SessionEvent,
  type StorylineInput,
  type View,
} from '#engine';
export { verifyBundle } from './audit/bundle.js';

export interface EmbeddedOptions extends RuntimeOptions {
  /** The roles that this program holds for exits and protected data. It has none by default. */
  roles?: readonly string[];
  /** Recorded as the verified actor of all that this program does. */
  actor?: string;
}

export interface EmbeddedStorylines extends Storylines {
  /** Finishes the commands that it has accepted, and closes the stores. */
  close(): Promise<void>;
}

/** Runs Storylines inside this process, projector and timers included. Other processes may share its stores. */
export async function openStorylines({ roles = [], actor, ...options }: EmbeddedOptions): Promise<EmbeddedStorylines> {
  const runtime = await openRuntime(options);
  runtime.startProjector();
  runtime.startWorkers();
  return Object.assign(runtime.as({ name: actor, roles, unrestricted: true }), { close: () => runtime.close() });
}
