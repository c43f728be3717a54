import { Unavailable } from '#api/unavailable';
import type { SessionEvent } from '#engine';
import type { Transport } from './transport.js';

/** The service sends a heartbeat every five seconds, so a connection this quiet is dead. */
const SILENCE_MS = 30_000;

/** Follows a session's stream, and resumes after the last event that it gave when the connection drops. */
export async function* watch(
  transport: Transport,
  path: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<SessionEvent> {
  for (let failures = 0; !signal.aborted; failures++) {
    const connection = new AbortController();
    const drop = (): void => connection.abort();
    signal.addEventListener('abort', drop);
    let silence = setTimeout(drop, SILENCE_MS);
    try {
      const response = await transport.open({ path, query: { after }, signal: connection.signal });
      if (response.status === 204) return;
      for await (const line of transport.lines(response)) {
        clearTimeout(silence);
        failures = 0;
        if (line === 'event: end' || signal.aborted) return;
        if (line.startsWith('data: ')) {
          const event = JSON.parse(line.slice('data: '.length)) as SessionEvent;
          after = event.seq;
          yield event;
        }
        silence = setTimeout(drop, SILENCE_MS);
      }
      throw new Unavailable('unavailable', 'The service closed the stream before the session ended.');
    } catch (error) {
      if (!signal.aborted) await transport.backOff(error, failures, signal);
    } finally {
      clearTimeout(silence);
      signal.removeEventListener('abort', drop);
    }
  }
}
