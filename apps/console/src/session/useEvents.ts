import { useEffect, useRef, useState, useSyncExternalStore } from 'react';
import { Unavailable } from '#api';
import type { SessionEvent } from '#engine';
import { service } from '../service.js';

const PAGE_EVENTS = 10_000;
/** Events that arrive within this time are drawn together. */
const BATCH_MS = 50;
const RECONNECT_MS = 2000;

interface History {
  /** Absent until the events so far are all there. */
  events?: SessionEvent[];
  error: Error | null;
  retry: () => void;
}

function useIsHidden(): boolean {
  return useSyncExternalStore(subscribeToVisibility, () => document.hidden);
}

function subscribeToVisibility(onChange: () => void): () => void {
  document.addEventListener('visibilitychange', onChange);
  return () => document.removeEventListener('visibilitychange', onChange);
}

/**
 * A session's events, kept up to date. A hidden tab lets go of its stream and catches up when it is shown,
 * because a browser has only six connections to one HTTP/1.1 server.
 */
export function useEvents(id: string): History {
  const received = useRef<SessionEvent[]>([]).current;
  const [events, setEvents] = useState<SessionEvent[]>();
  const [error, setError] = useState<Error | null>(null);
  const isPaused = (useIsHidden() && events !== undefined) || error !== null;

  useEffect(() => {
    if (isPaused) return;
    const stop = new AbortController();
    const lastSeq = (): number => received.at(-1)?.seq ?? 0;
    const receive = (event: SessionEvent): void => {
      if (event.type === 'SessionErased') received.length = 0;
      if (event.seq > lastSeq()) received.push(event);
    };
    let timer: number | undefined;
    const show = (): void => {
      timer = undefined;
      setEvents([...received]);
    };
    const follow = async (): Promise<void> => {
      for (let after: number | null = lastSeq(); after !== null && !stop.signal.aborted;) {
        const page = await service.getEvents(id, { after, limit: PAGE_EVENTS });
        page.events.forEach(receive);
        after = page.next_cursor;
      }
      show();
      for await (const event of service.watch(id, lastSeq(), stop.signal)) {
        receive(event);
        timer ??= setTimeout(show, BATCH_MS);
      }
    };
    follow().catch((fault: Error) => stop.signal.aborted || setError(fault));
    return () => stop.abort();
  }, [id, isPaused, received]);

  useEffect(() => {
    if (!(error instanceof Unavailable)) return;
    const timer = setTimeout(() => setError(null), RECONNECT_MS);
    return () => clearTimeout(timer);
  }, [error]);

  return { events, error, retry: () => setError(null) };
}
