import { timerCommand, waitingTimers } from '#engine';
import type { ReadModel } from '#read-model';
import type { Caller } from '../caller.js';
import type { CommandLoop } from '../commands/command-loop.js';
import type { SessionLanes } from '../commands/session-lanes.js';
import type { Parts } from '../parts.js';
import { repeat } from './repeat.js';
import { sweep } from './sweep.js';

const POLL_MS = 250;
/** Lets other sessions have their turn when one has a loop of timeouts. */
const MOST_IN_A_TURN = 1_000;
const TIMER: Caller = { name: 'engine/timer', roles: [] };

/**
 * Fires timeouts. The read model only says which sessions to look at; the session's own state says what is due.
 * So any number of processes can do this, and a crash at any point repeats nothing but a look.
 */
export class Timers {
  constructor(
    private readonly parts: Parts,
    private readonly readModel: ReadModel,
    private readonly lanes: SessionLanes,
    private readonly loop: CommandLoop,
  ) {}

  run(signal: AbortSignal): Promise<void> {
    return repeat('Firing timers', POLL_MS, this.parts.log, signal, () => this.fireDue(signal));
  }

  fireDue(signal: AbortSignal): Promise<void> {
    return sweep(this.readModel, 'timer', this.parts.now(), signal, (sessionId) => this.fireIn(sessionId));
  }

  /** In the order that they came due, so that after downtime an inner deadline still beats a later outer one. */
  private fireIn(sessionId: string): Promise<void> {
    return this.lanes.run(sessionId, async (stream) => {
      await stream.catchUp();
      const { session } = stream;
      for (let fired = 0; fired < MOST_IN_A_TURN; fired++) {
        const graph = await this.parts.graphs.of(session);
        const timer = graph && waitingTimers(graph, session)[0];
        if (!timer || timer.dueAt > this.parts.now()) return;
        await this.loop.answer(stream, { command: timerCommand(session, timer), caller: TIMER, wantsView: false });
      }
    });
  }
}
