import { Unavailable } from '#api';
import { StoreUnavailable } from '#event-store';

/** Callers know one kind of passing fault, whichever store had it. */
export function rethrow(error: unknown): never {
  throw error instanceof StoreUnavailable ? new Unavailable('unavailable', error.message, { cause: error }) : error;
}

export function shuttingDown(): Unavailable {
  return new Unavailable('unavailable', 'The service is shutting down. Send the request again.');
}

/** The store refused an append or lacks a record, and yet has nothing newer. Trying again at once would spin. */
export function storeWentBack(cure: string): StoreUnavailable {
  return new StoreUnavailable(`The event store lacks a record that it had before, as after a restore. ${cure}`);
}

/** For logs. Other errors' messages are left out, since a parser's can quote a session's content. */
export function faultFields(error: unknown): object {
  if (error instanceof StoreUnavailable || error instanceof Unavailable) return { fault: error.message };
  const { name, stack } = error as Error;
  return { fault: name, frames: stack?.split('\n').filter((line) => line.startsWith('    at ')) };
}
