import type { SavedStoryline, StorylineDetail, StorylineList, StorylineSummary } from '#api';
import { bytesOver, type Graph, quote, Refusal, type Report, type Storyline, validate } from '#engine';
import { type Caller, sees } from '../caller.js';
import { graphHash } from '../graphs.js';
import type { Parts } from '../parts.js';
import type { Catalog, Entry, Version } from './catalog.js';

function summary({ latest, published }: Entry): StorylineSummary {
  const { key, name, agent_name, version } = latest;
  return { key, name, agent_name, latest_version: version, published_version: published?.version ?? null };
}

/** Drafts, validation, publishing and versions. */
export class Authoring {
  constructor(
    private readonly parts: Parts,
    private readonly catalog: Catalog,
  ) {}

  async create({ agent_name, key, name, graph }: Storyline, caller: Caller): Promise<SavedStoryline> {
    if (!sees(caller, agent_name)) {
      throw new Refusal('forbidden', `This key is limited to the agent_name ${quote(caller.agentName ?? '')}.`);
    }
    const validation = this.check(graph);
    const content = { key, agent_name, name, graph_hash: graphHash(graph), valid: validation.valid };
    let version = 0;
    const isChanged = (): boolean => {
      const latest = this.catalog.entries.get(key)?.latest;
      if (latest && latest.agent_name !== agent_name) {
        throw new Refusal('key_taken', `The key ${quote(key)} belongs to another agent. Choose another key.`);
      }
      version = latest?.version ?? 0;
      return latest?.graph_hash !== content.graph_hash || latest.name !== name;
    };

    await this.catalog.ledger.refresh();
    let created = isChanged();
    if (created) {
      // The graph goes first: a crash in between leaves a graph that nothing names, never the reverse.
      await this.parts.graphs.save(graph, this.parts.now());
      created = await this.catalog.ledger.append('CreateStoryline', caller.name, () =>
        isChanged() ? { type: 'VersionSaved', data: { ...content, version: ++version } } : undefined,
      );
    }
    const { status } = this.catalog.version(this.catalog.entry(key, caller), version);
    return { key, version, status, created, validation };
  }

  check(graph: Graph): Report {
    const { limits } = this.parts;
    const cure = 'Split it into several storylines.';
    const bytes = bytesOver(JSON.stringify(graph), limits.storylineBytes);
    if (bytes) {
      throw new Refusal('limit_exceeded', `graph is ${bytes} bytes; the limit is ${limits.storylineBytes}. ${cure}`);
    }
    if (graph.nodes.length > limits.nodes) {
      throw new Refusal(
        'limit_exceeded',
        `graph has ${graph.nodes.length} nodes; the limit is ${limits.nodes}. ${cure}`,
      );
    }
    return validate(graph, limits);
  }

  async checkSaved(key: string, version: number | undefined, caller: Caller): Promise<Report> {
    return validate((await this.load(key, version, caller)).graph, this.parts.limits);
  }

  async publish(key: string, wanted: number | undefined, caller: Caller): Promise<SavedStoryline> {
    const { entry, chosen, graph } = await this.load(key, wanted, caller);
    const { version } = chosen;
    const validation = validate(graph, this.parts.limits);
    const [first] = validation.errors;
    if (first) {
      throw new Refusal(
        'storyline_invalid',
        `Version ${version} of ${quote(key)} has ${validation.errors.length} error(s). ` +
          `The first: ${first.message} ${first.hint}`,
        { validation },
      );
    }
    await this.catalog.ledger.append('Publish', caller.name, () =>
      entry.published === chosen ? undefined : { type: 'VersionPublished', data: { key, version } },
    );
    return { key, version, status: 'published', created: false, validation };
  }

  async list(caller: Caller): Promise<StorylineList> {
    await this.catalog.ledger.refresh();
    const storylines = this.catalog.visibleTo(caller).map(summary);
    return { storylines: storylines.sort((a, b) => (a.key < b.key ? -1 : 1)) };
  }

  async get(key: string, wanted: number | undefined, caller: Caller): Promise<StorylineDetail> {
    const { entry, chosen, graph } = await this.load(key, wanted, caller);
    const versions = entry.versions.map(({ key: _key, agent_name: _owner, ...version }) => version);
    return { ...summary(entry), name: chosen.name, version: chosen.version, status: chosen.status, graph, versions };
  }

  private async load(
    key: string,
    version: number | undefined,
    caller: Caller,
  ): Promise<{ entry: Entry; chosen: Version; graph: Graph }> {
    await this.catalog.ledger.refresh();
    const entry = this.catalog.entry(key, caller);
    const chosen = this.catalog.version(entry, version);
    return { entry, chosen, graph: await this.parts.graphs.load(chosen.graph_hash) };
  }
}
