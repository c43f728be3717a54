import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { canonicalJson, compile, type CompiledGraph, type Graph, type Session } from '#engine';
import {
  type EventStore,
  FORMAT_VERSION,
  NO_HASH,
  openRecord,
  type RecordBody,
  sealRecord,
  UnreadableStore,
} from '#event-store';
import { isoTime } from './time.js';

type GraphRecord = RecordBody<{ type: 'SaveGraph' }, { type: 'GraphSaved'; data: { graph: Graph } }>;

const CACHED_NODES = 100_000;

export function graphHash(graph: Graph): string {
  return hash('sha256', canonicalJson(graph));
}

function graphStream(graphHash: string): string {
  return `graph-${graphHash}`;
}

/** Graphs are stored under their hash and never change, so a cached one is never stale. */
export class Graphs {
  private readonly cache = new LRUCache<string, CompiledGraph>({
    maxSize: CACHED_NODES,
    sizeCalculation: (graph) => graph.nodes.size,
    fetchMethod: async (key) => compile(await this.load(key)),
    ignoreFetchAbort: true,
  });

  constructor(private readonly store: EventStore) {}

  /** Saving a graph that is already there changes nothing. */
  async save(graph: Graph, at: number): Promise<void> {
    const record: GraphRecord = {
      v: FORMAT_VERSION,
      at: isoTime(at),
      seq: 1,
      command: { type: 'SaveGraph' },
      events: [{ type: 'GraphSaved', data: { graph } }],
    };
    await this.store.append(graphStream(graphHash(graph)), sealRecord({ revision: 0, hash: NO_HASH }, record));
  }

  /** Reads the store each time. */
  async load(graphHash: string): Promise<Graph> {
    const [record] = await this.store.read(graphStream(graphHash), 0, 1);
    const graph = record && openRecord<GraphRecord>(record).events[0]?.data.graph;
    if (!graph) throw new UnreadableStore(`The event store has lost the graph ${graphHash}. Restore it from a backup.`);
    return graph;
  }

  /** For a graph with no errors. It is a promise only the first time. */
  compiled(graphHash: string): CompiledGraph | Promise<CompiledGraph> {
    return this.cache.get(graphHash) ?? this.cache.forceFetch(graphHash);
  }

  /** A session that is new or erased has none. */
  of(session: Session): CompiledGraph | Promise<CompiledGraph> | undefined {
    return session.graphHash ? this.compiled(session.graphHash) : undefined;
  }
}
