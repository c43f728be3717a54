import { z } from 'zod';
import type { Storylines } from '#api';
import { Count, DEFAULT_LIMITS, Name, parse } from '#engine';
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
  type Verdict,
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

const LimitSchema = z.int().min(0).optional();
const OptionsSchema = z
  .strictObject({
    databaseUrl: z.string(),
    eventStoreUrl: z.string(),
    roles: z.array(z.string()),
    actor: Name,
    limits: z.strictObject(Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, LimitSchema]))),
    maxQueuedCommands: Count,
    judge: z.unknown(),
    log: z.unknown(),
    onCommand: z.unknown(),
    onVerdict: z.unknown(),
    now: z.unknown(),
  })
  .partial()
  .extend({ dataDir: z.string().min(1) });

/** Runs Storylines inside this process, projector and timers included. Other processes may share its stores. */
export async function openStorylines(options: EmbeddedOptions): Promise<EmbeddedStorylines> {
  // A misspelt databaseUrl would otherwise put the sessions in a local file without a word.
  parse(OptionsSchema, options);
  const { roles = [], actor } = options;
  const runtime = await openRuntime(options);
  runtime.startProjector();
  runtime.startWorkers();
  return Object.assign(runtime.as({ name: actor, roles, unrestricted: true }), { close: () => runtime.close() });
}
