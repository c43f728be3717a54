import { StoreUnavailable } from './faults.js';

/**
 * The SQLSTATE classes of a faulty statement, which would fail again: bad data, a broken constraint, bad SQL or a
 * program limit. A missing privilege (42501) is the operator's to cure.
 */
const BUG = /^(22|23|42(?!501)|54)/;

/** What to throw for an error of the driver. It never holds the URL, which may have a password in it. */
export function postgresFault(error: unknown): Error {
  const { code, message, severity } = error as Error & { code?: string; severity?: string };
  if (severity !== undefined && BUG.test(code ?? '')) return error as Error;
  return new StoreUnavailable(`PostgreSQL is unavailable: ${message || code}. Check the server and DATABASE_URL.`);
}
