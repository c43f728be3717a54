import type { Judge } from '#api';
import { DEFAULT_LIMITS, type Limits } from '#engine';
import type { EventStore, EventStoreOptions } from '#event-store';
import type { ReadModel } from '#read-model';
import { Erasure } from './audit/erasure.js';
import { StoreVerifier } from './audit/verify.js';
import { Authoring } from './authoring/authoring.js';
import { Catalog } from './authoring/catalog.js';
import { CommandLoop } from './commands/command-loop.js';
import { type CommandReport, Commands } from './commands/commands.js';
import { SessionLanes } from './commands/session-lanes.js';
import { Graphs } from './graphs.js';
import { KeyRing } from './keys.js';
import type { Log, Parts } from './parts.js';
import { Projector } from './projection/projector.js';
import { SessionQueries } from './queries/session-queries.js';
import { Judging, type VerdictKind } from './workers/judging.js';
import { Timers } from './workers/timers.js';

export interface Settings {
  limits?: Partial<Limits>;
  /** Without one, SubmitInput is refused. */
  judge?: Judge;
  log?: Log;
  /** Beyond this many waiting commands, the next is turned away as overloaded. */
  maxQueuedCommands?: number;
  onCommand?: (report: CommandReport) => void;
  onVerdict?: (verdict: VerdictKind) => void;
  /** The clock, in ms since the epoch. */
  now?: () => number;
}

const DEFAULT_QUEUED_COMMANDS = 10_000;
const ignore = (): void => undefined;
const SILENT: Log = { info: ignore, warn: ignore, error: ignore };

/** The parts of one runtime, wired together. */
export class Services {
  readonly parts: Parts;
  readonly catalog: Catalog;
  readonly authoring: Authoring;
  readonly lanes: SessionLanes;
  readonly commands: Commands;
  readonly timers: Timers;
  readonly judging: Judging | undefined;
  readonly projector: Projector;
  readonly queries: SessionQueries;
  readonly verifier: StoreVerifier;
  readonly erasure: Erasure;
  readonly keys: KeyRing;

  /** @param settings It may also say how the stores were opened, so that another thread can open them. */
  constructor(
    store: EventStore,
    readModel: ReadModel,
    settings: Settings | (Settings & EventStoreOptions),
    signal: AbortSignal,
  ) {
    const { judge, log = SILENT, now = Date.now, maxQueuedCommands = DEFAULT_QUEUED_COMMANDS } = settings;
    const limits = { ...DEFAULT_LIMITS };
    for (const name of Object.keys(limits) as (keyof Limits)[]) limits[name] = settings.limits?.[name] ?? limits[name];
    const parts = (this.parts = { store, graphs: new Graphs(store), limits, now, log });

    this.catalog = new Catalog(parts);
    this.authoring = new Authoring(parts, this.catalog);
    this.keys = new KeyRing(parts);

    const loop = new CommandLoop(parts, this.catalog, judge !== undefined);
    this.lanes = new SessionLanes(store, maxQueuedCommands);
    this.timers = new Timers(parts, readModel, this.lanes, loop);
    this.judging = judge && new Judging(parts, judge, this.lanes, loop, signal, settings.onVerdict);
    this.commands = new Commands(limits, this.lanes, loop, this.judging, settings.onCommand);

    this.projector = new Projector(parts, readModel, 'dataDir' in settings ? settings : undefined);
    this.queries = new SessionQueries(parts, readModel, this.projector);
    this.verifier = new StoreVerifier(parts, this.catalog, this.projector, this.queries);
    this.erasure = new Erasure(parts, this.lanes, this.projector, this.queries);
  }
}
