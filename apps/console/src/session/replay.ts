import { evolve, newSession, view, type CompiledGraph, type SessionEvent, type View } from '#engine';

/** The view after these events, by the same engine as the service's, so scrubbing waits for no request. */
export function replay(graph: CompiledGraph, id: string, events: SessionEvent[]): View {
  const session = newSession(id);
  let at = 0;
  for (const event of events) {
    at = Date.parse(event.at);
    evolve(session, event, at);
  }
  return view(graph, session, at);
}
