import type { CompiledGraph } from '../compile.js';
import type { Limits } from '../limits.js';
import { Refusal } from '../refusal.js';
import type { EngineEvent } from '../schema/event.js';
import { Evaluator } from '../session/evaluator.js';
import { evolve } from '../session/evolve.js';
import { Journal } from '../session/journal.js';
import type { Position, Session } from '../session/state.js';

/** All that a decision depends on besides the graph, the session and the command. */
export interface Circumstances {
  /** The command's recorded time, in ms since the epoch. */
  at: number;
  /** The caller's authenticated roles. */
  roles: readonly string[];
  limits: Limits;
  hasJudge: boolean;
  /** Refuses the command for a reason that the engine cannot see, such as the size of its record. */
  overruled?: Refusal;
  /** For StartSession: the version that the graph belongs to. */
  start?: { version: number; graph_hash: string; agent_name: string };
}

/** A position where the engine may have something to do; with `deep`, anywhere inside it too. */
interface Unsettled {
  position: Position;
  deep: boolean;
}

/** One command's events so far, already applied to the session. */
export class Draft extends Evaluator {
  readonly events: EngineEvent[] = [];
  readonly journal = new Journal();
  readonly limits: Limits;
  /** A stack: what is pushed last is looked at first. */
  unsettled: Unsettled[] = [];

  constructor(graph: CompiledGraph, session: Session, { at, limits }: Pick<Circumstances, 'at' | 'limits'>) {
    super(graph, session, at);
    this.limits = limits;
  }

  emit(event: EngineEvent): void {
    const { commandEvents, sessionEvents } = this.limits;
    if (this.events.length >= commandEvents) {
      throw new Refusal(
        'limit_exceeded',
        `This command would cause more than ${commandEvents} events. Look for rule exits that form a loop.`,
      );
    }
    if (this.session.seq - this.session.refusals >= sessionEvents) {
      throw new Refusal(
        'limit_exceeded',
        `A session holds at most ${sessionEvents} events. It can still be cancelled.`,
      );
    }
    this.emitPastLimits(event);
  }

  emitPastLimits(event: EngineEvent): void {
    this.events.push(event);
    evolve(this.session, event, this.at, this.journal);
  }

  override spend(steps: number): void {
    super.spend(steps);
    if (this.steps <= this.limits.commandSteps) return;
    throw new Refusal(
      'limit_exceeded',
      `This command would take more than ${this.limits.commandSteps} steps of evaluation. ` +
        'Simplify the expressions, shrink the data, or look for rule exits that form a loop.',
    );
  }

  /** A command is refused instead, by its own limit. */
  protected override get isSpent(): boolean {
    return false;
  }

  /** Anything may have come true, so the engine starts again from the top. */
  unsettleAll(): void {
    this.unsettled = [{ position: this.session.root, deep: true }];
  }

  /** Runs `work`. If it is refused, takes back all that it did and returns the refusal. */
  attempt(work: () => void): Refusal | undefined {
    const mark = this.journal.mark;
    const eventCount = this.events.length;
    try {
      work();
      return undefined;
    } catch (error) {
      this.takeBack(mark, eventCount);
      if (error instanceof Refusal) return error as Refusal;
      throw error;
    }
  }

  /** Runs `work` as far as it is allowed, and takes back all that it did. */
  tryOut(work: () => void): void {
    const mark = this.journal.mark;
    const eventCount = this.events.length;
    this.attempt(work);
    this.takeBack(mark, eventCount);
  }

  private takeBack(mark: number, eventCount: number): void {
    this.journal.undo(mark);
    this.events.length = eventCount;
    this.unsettled = [];
  }
}
