const NAMESPACE = /^\w+$/;
const DEFAULT_TIMEOUT_MS = 10_000;

export interface Address {
  /** What the client understands. */
  connectionString: string;
  /** Begins the name of every stream, so that a server can hold other applications' streams too. */
  namespace: string;
  /** The client's `defaultDeadline`, which the client itself does not apply to reads. */
  timeoutMs: number;
}

/** The URL is never quoted: it may hold a password. */
export function invalidAddress(cause: string): Error {
  return new Error(`EVENTSTORE_URL ${cause}. It should look like esdb://user:password@host:2113?tls=true.`);
}

export function parseAddress(url: string): Address {
  const [server = '', query = ''] = url.trim().split('?');
  const settings = new URLSearchParams(query);
  const namespace = settings.get('namespace') ?? 'storylines';
  if (!NAMESPACE.test(namespace)) throw invalidAddress('has a namespace that is not made of letters, digits and _');
  const forClient = query
    .split('&')
    .filter((setting) => !setting.startsWith('namespace='))
    .join('&');
  return {
    connectionString: server.replace(/^kurrentdb/, 'esdb') + (forClient && `?${forClient}`),
    namespace,
    timeoutMs: Number(settings.get('defaultDeadline') ?? DEFAULT_TIMEOUT_MS),
  };
}
