import { nearest, quote, Refusal } from '#engine';
import { type Caller, sees } from '../caller.js';
import { Ledger } from '../ledger.js';
import type { Parts } from '../parts.js';

interface SavedVersion {
  key: string;
  version: number;
  agent_name: string;
  name: string;
  graph_hash: string;
  valid: boolean;
}

type CatalogEvent =
  { type: 'VersionSaved'; data: SavedVersion } | { type: 'VersionPublished'; data: { key: string; version: number } };

export interface Version extends SavedVersion {
  created_at: string;
  status: 'draft' | 'published';
}

export interface Entry {
  versions: Version[];
  latest: Version;
  /** The version that was published last. */
  published: Version | undefined;
}

/** Every storyline's versions, without their graphs. One stream holds them all, so one read shows if it is current. */
export class Catalog {
  readonly entries = new Map<string, Entry>();
  readonly ledger: Ledger<CatalogEvent>;

  constructor(parts: Parts) {
    this.ledger = new Ledger(parts, 'catalog', (event, at) => this.apply(event, at));
  }

  /** As of the last refresh. */
  entry(key: string, caller: Caller): Entry {
    const entry = this.entries.get(key);
    if (entry && sees(caller, entry.latest.agent_name)) return entry;
    const guess = nearest(
      key,
      this.visibleTo(caller).map(({ latest }) => latest.key),
    );
    const cure = guess ? `The nearest known key is ${quote(guess)}.` : 'Create it first.';
    throw new Refusal('storyline_not_found', `There is no storyline ${quote(key)}. ${cure}`);
  }

  version({ versions, latest }: Entry, version: number | undefined): Version {
    const found = version === undefined ? latest : versions[version - 1];
    if (found) return found;
    throw new Refusal(
      'storyline_not_found',
      `Storyline ${quote(latest.key)} has no version ${version}. Its latest is ${latest.version}.`,
    );
  }

  visibleTo(caller: Caller): Entry[] {
    return [...this.entries.values()].filter(({ latest }) => sees(caller, latest.agent_name));
  }

  /** The version that a session which starts now gets. */
  async published(key: string, caller: Caller): Promise<Version> {
    await this.ledger.refresh();
    const { published } = this.entry(key, caller);
    if (published) return published;
    throw new Refusal('storyline_not_published', `Storyline ${quote(key)} has only drafts. Publish it first.`);
  }

  private apply({ type, data }: CatalogEvent, at: string): void {
    const entry = this.entries.get(data.key);
    if (type === 'VersionSaved') {
      const latest: Version = { ...data, created_at: at, status: 'draft' };
      if (!entry) this.entries.set(data.key, { versions: [latest], latest, published: undefined });
      else entry.versions.push((entry.latest = latest));
    } else if (entry) {
      entry.published = this.version(entry, data.version);
      entry.published.status = 'published';
    }
  }
}
