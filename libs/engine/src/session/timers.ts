import { type CompiledExit, type CompiledGraph, nodeOf, proven } from '../compile.js';
import { addDuration } from '../graph/duration.js';
import type { FireTimer } from '../schema/command.js';
import { activePositions, type Position, type Session } from './state.js';

export interface Timer {
  position: Position;
  exit: CompiledExit;
  dueAt: number;
}

/** The timeouts of this visit that are still to be taken. One that was refused waits for the data to change. */
export function timersOf(graph: CompiledGraph, session: Session, position: Position): Timer[] {
  return nodeOf(graph, position.node)
    .timeouts.filter(
      ({ name }) =>
        !position.takenTimeouts.includes(name) &&
        !position.refusedTimeouts.some(([exit, dataSeq]) => exit === name && dataSeq === session.dataSeq),
    )
    .map((exit) => ({ position, exit, dueAt: addDuration(position.arrivedAt, proven(exit.after)) }));
}

/** Soonest first; at the same instant, outer first. Timers follow from the state, so nothing else stores them. */
export function waitingTimers(graph: CompiledGraph, session: Session): Timer[] {
  if (!graph.hasTimeouts) return [];
  return activePositions(session)
    .flatMap((position) => timersOf(graph, session, position))
    .sort((a, b) => a.dueAt - b.dueAt);
}

export function timerCommand(session: Session, { position, exit }: Timer): FireTimer {
  return {
    type: 'FireTimer',
    session_id: session.id,
    command_id: `#timer:${position.visit}:${session.dataSeq}:${exit.name}`,
    branch: position.address,
    node: position.node,
    exit: exit.name,
    visit: position.visit,
  };
}
