import { hash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiKey, ApiKeyList, NewApiKey } from '#api';
import { quote, Refusal } from '#engine';
import type { Caller } from './caller.js';
import { rethrow } from './faults.js';
import { Ledger } from './ledger.js';
import type { Parts } from './parts.js';

interface Grant {
  name: string;
  roles: string[];
  agent_name?: string;
}

type KeyEvent =
  { type: 'KeyCreated'; data: Grant & { secret_hash: string } } | { type: 'KeyRevoked'; data: { name: string } };

/**
 * A process trusts what it has read of the keys for this long, and a change waits this long before it returns.
 * So no process answers from keys older than an acknowledged change, and most requests read nothing.
 */
const LEASE_MS = 250;

const NO_KEYS: Caller = Object.freeze({ roles: [], unrestricted: true });

/** Secrets are long and random, so a fast hash is as safe as a slow one. */
function hashSecret(secret: string): string {
  return hash('sha256', secret);
}

export class KeyRing {
  private readonly byName = new Map<string, ApiKey>();
  private readonly byHash = new Map<string, { key: ApiKey; caller: Caller }>();
  private readonly ledger: Ledger<KeyEvent>;
  private leaseEnd = 0;
  private renewal: Promise<void> | undefined;

  constructor(parts: Parts) {
    this.ledger = new Ledger(parts, 'keys', (event, at) => this.apply(event, at));
  }

  /** Everyone is let in until the first key is made. Revoking every key does not open the door again. */
  authenticate(secret: string | undefined): Caller | Promise<Caller> {
    return performance.now() < this.leaseEnd ? this.callerOf(secret) : this.authenticateAfresh(secret);
  }

  async exist(): Promise<boolean> {
    await this.ledger.refresh();
    return this.byName.size > 0;
  }

  /** Makes an admin key of the operator's own secret, once. If it is revoked later, it stays revoked. */
  async bootstrap(secret: string): Promise<void> {
    const secret_hash = hashSecret(secret);
    await this.change('Bootstrap', undefined, () => {
      if (this.byHash.has(secret_hash)) return undefined;
      let name = 'bootstrap';
      for (let n = 2; this.byName.has(name); n++) name = `bootstrap-${n}`;
      return { type: 'KeyCreated', data: { name, roles: ['admin'], secret_hash } };
    });
  }

  async create(grant: Grant, actor: string | undefined): Promise<NewApiKey> {
    const secret = `sl_${randomBytes(32).toString('base64url')}`;
    await this.change('CreateKey', actor, () => {
      if (!this.byName.has(grant.name))
        return { type: 'KeyCreated', data: { ...grant, secret_hash: hashSecret(secret) } };
      throw new Refusal('key_taken', `A key named ${quote(grant.name)} was made before. Choose another name.`);
    });
    return { ...this.named(grant.name), secret };
  }

  async list(): Promise<ApiKeyList> {
    await this.ledger.refresh();
    return { keys: structuredClone([...this.byName.values()]) };
  }

  async revoke(name: string, actor: string | undefined): Promise<ApiKey> {
    await this.change('RevokeKey', actor, () =>
      this.named(name).revoked_at ? undefined : { type: 'KeyRevoked', data: { name } },
    );
    return this.named(name);
  }

  private async change(command: string, actor: string | undefined, decide: () => KeyEvent | undefined): Promise<void> {
    await this.ledger.append(command, actor, decide);
    await sleep(LEASE_MS + 1);
  }

  private async authenticateAfresh(secret: string | undefined): Promise<Caller> {
    const asked = performance.now();
    // A renewal that is under way may have begun too long ago to count.
    while (this.leaseEnd <= asked) await (this.renewal ??= this.renew().finally(() => (this.renewal = undefined)));
    return this.callerOf(secret);
  }

  private async renew(): Promise<void> {
    const began = performance.now();
    await this.ledger.refresh().catch(rethrow);
    this.leaseEnd = began + LEASE_MS;
  }

  private callerOf(secret: string | undefined): Caller {
    if (this.byName.size === 0) return NO_KEYS;
    const found = secret === undefined ? undefined : this.byHash.get(hashSecret(secret));
    if (found && !found.key.revoked_at) return found.caller;
    const fault = secret === undefined ? 'This service needs an API key' : 'The API key is unknown or revoked';
    throw new Refusal('unauthenticated', `${fault}. Send "Authorization: Bearer KEY"; \`storylines keys\` makes one.`);
  }

  private named(name: string): ApiKey {
    const key = this.byName.get(name);
    if (key) return structuredClone(key);
    throw new Refusal('not_found', `There is no key named ${quote(name)}. List the keys to see their names.`);
  }

  private apply({ type, data }: KeyEvent, at: string): void {
    if (type === 'KeyRevoked') {
      const key = this.byName.get(data.name);
      if (key) key.revoked_at = at;
      return;
    }
    const { secret_hash, ...grant } = data;
    const key: ApiKey = { ...grant, created_at: at };
    this.byName.set(key.name, key);
    this.byHash.set(secret_hash, { key, caller: { name: key.name, roles: key.roles, agentName: key.agent_name } });
  }
}
