import { Unavailable } from '#api';
import { StoreUnavailable } from '#event-store';

/** Callers know one kind of passing fault, whichever store had it. */
export function rethrow(error: unknown): never {
  throw error instanceof StoreUnavailable ? new Unavailable('unavailable', error.message, { cause: error }) : error;
}

export function shuttingDown(): Unavailable {
  return new Unavailable('unavailable', 'The service is shutting down. Send the request again.');
}

/** For logs. Other errors' messages are left out, since a parser's can quote a session's content. */
export function faultFields(error: unknown): object {
  if (error instanceof StoreUnavailable || error instanceof Unavailable) return { fault: error.message };
  const { name, stack } = error as Error;
  return { fault: name, frames: stack?.split('\n').filter((line) => line.startsWith('    at ')) };
}
