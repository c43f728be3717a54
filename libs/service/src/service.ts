import type { Logger } from 'pino';
import type { Runtime } from '#runtime';
import type { Config } from './config/read.js';
import type { Metrics } from './metrics.js';

/** Says why a part is not ready, or nothing if it is. Anyone may read the answer. */
type ReadinessCheck = () => string | undefined | Promise<string | undefined>;

/** What the modules of one process share. Inject it with `@Inject(Service)`. */
export class Service {
  /** By name. `/readyz` runs them all. */
  readonly checks = new Map<string, ReadinessCheck>();

  /** @param closing Aborts when shutdown begins. The runtime stays open until every module has closed. */
  constructor(
    readonly config: Config,
    readonly log: Logger,
    readonly runtime: Runtime,
    readonly metrics: Metrics,
    readonly closing: AbortSignal,
  ) {}
}
