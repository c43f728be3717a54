import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { CommandReport, Runtime } from '#runtime';

type Gauges = Awaited<ReturnType<Runtime['gauges']>>;

interface Tally {
  labels: Record<string, string>;
  count: number;
}

const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

export class Metrics {
  /** Other modules register their own metrics here. */
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  /** By type, then by code or status. A labelled counter would hash its labels for every command. */
  private readonly tallies = new Map<string, Map<string, Tally>>();

  private readonly commands = new Counter({
    name: 'storylines_commands_total',
    help: 'Commands from every transport, by outcome.',
    labelNames: ['type', 'status', 'code'],
    registers: this.registers,
  });
  private readonly duration = new Histogram({
    name: 'storylines_command_duration_seconds',
    help: 'From taking a command to its durable answer.',
    buckets: SECONDS,
    registers: this.registers,
  });
  private readonly joins = new Counter({
    name: 'storylines_joins_total',
    help: 'Joins fired.',
    registers: this.registers,
  });
  private readonly verdicts = new Counter({
    name: 'storylines_verdicts_total',
    help: "The judge's verdicts: moved, stayed or failed.",
    labelNames: ['verdict'],
    registers: this.registers,
  });
  readonly problems = new Counter({
    name: 'storylines_http_problems_total',
    help: 'HTTP answers that were problems.',
    labelNames: ['status', 'code'],
    registers: this.registers,
  });
  readonly streams = this.gauge('http_streams', 'Event streams, exports and verifications being sent.');
  private readonly lag = this.gauge('projector_lag_seconds', 'The age of the oldest command not yet projected.');
  private readonly overdue = this.gauge('overdue_timers', 'Timeouts that are due and have not fired.');
  private readonly queued = this.gauge('queued_commands', 'Commands that wait for the store.');

  constructor() {
    // The default of 10 ms would keep an idle process busy.
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 500 });
  }

  readonly onCommand = ({ type, status, code, joins, durationMs }: CommandReport): void => {
    let ofType = this.tallies.get(type);
    if (!ofType) this.tallies.set(type, (ofType = new Map<string, Tally>()));
    const key = code === undefined ? status : status + code;
    const tally = ofType.get(key);
    if (tally) tally.count++;
    else ofType.set(key, { labels: { type, status, code: code ?? '' }, count: 1 });
    if (joins > 0) this.joins.inc(joins);
    this.duration.observe(durationMs / 1000);
  };

  readonly onVerdict = (verdict: string): void => this.verdicts.inc({ verdict });

  /** Without `gauges`, as when the store is down, those three are NaN and the rest still stand. */
  async text(gauges: Gauges | undefined): Promise<string> {
    for (const ofType of this.tallies.values()) {
      for (const { labels, count } of ofType.values()) this.commands.inc(labels, count);
    }
    this.tallies.clear();
    this.lag.set((gauges?.lagMs ?? NaN) / 1000);
    this.overdue.set(gauges?.overdueTimers ?? NaN);
    this.queued.set(gauges?.queuedCommands ?? NaN);
    return this.registry.metrics();
  }

  private gauge(name: string, help: string): Gauge {
    return new Gauge({ name: `storylines_${name}`, help, registers: this.registers });
  }
}
