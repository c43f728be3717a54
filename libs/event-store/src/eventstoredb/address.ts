const NAMESPACE = /^\w+$/;

export interface Address {
  /** What the client understands. */
  connectionString: string;
  /** Begins the name of every stream, so that a server can hold other applications' streams too. */
  namespace: string;
}

/** The URL is never quoted: it may hold a password. */
export function invalidAddress(cause: string): Error {
  return new Error(`EVENTSTORE_URL ${cause}. It should look like esdb://user:password@host:2113?tls=true.`);
}

export function parseAddress(url: string): Address {
  const [server = '', query = ''] = url.trim().split('?');
  const settings = query.split('&').filter(Boolean);
  const own = settings.find((setting) => setting.startsWith('namespace='));
  const namespace = own?.slice('namespace='.length) ?? 'storylines';
  if (!NAMESPACE.test(namespace)) throw invalidAddress('has a namespace that is not made of letters, digits and _');
  const rest = settings.filter((setting) => setting !== own).join('&');
  return { connectionString: server.replace(/^kurrentdb/, 'esdb') + (rest && `?${rest}`), namespace };
}
