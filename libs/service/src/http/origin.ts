import type { IncomingHttpHeaders } from 'node:http';
import { quote, Refusal } from '#engine';

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\]|::1)$/i;

export function isLoopback(hostName: string): boolean {
  return LOOPBACK.test(hostName);
}

/**
 * With no keys, these two headers are all that keeps a web page out: Host shows a name that was rebound to
 * loopback, and Origin a request from another site.
 */
export class OriginCheck {
  private lastGoodHost = 'localhost';

  constructor(private readonly allowedHosts: readonly string[]) {}

  refusal({ host = '', origin }: IncomingHttpHeaders): Refusal | undefined {
    if (host !== this.lastGoodHost) {
      const name = host.replace(/:\d+$/, '').toLowerCase();
      if (!isLoopback(name) && !this.allowedHosts.includes(name)) {
        const cure = 'Make a key with `storylines keys create`, or add the name to STORYLINES_ALLOWED_HOSTS.';
        return new Refusal(
          'forbidden',
          `A service with no API keys does not answer to the Host ${quote(host)}. ${cure}`,
        );
      }
      this.lastGoodHost = host;
    }
    if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return undefined;
    return new Refusal('forbidden', `A service with no API keys does not answer pages from ${quote(origin)}.`);
  }
}
