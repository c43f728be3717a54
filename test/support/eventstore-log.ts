export interface ProposedEvent {
  id: string;
  type: string;
  contentType: string;
  data: Uint8Array;
  metadata: Uint8Array;
}

export interface LoggedEvent extends ProposedEvent {
  stream: string;
  revision: number;
  position: number;
}

export const sizeOf = (event: ProposedEvent) => event.data.length + event.metadata.length + 2 * event.type.length;

/** What EventStoreDB keeps, and the rules that it documents for appends, reads, `$tb` and `$maxCount`. */
export class EventStoreLog {
  /** `$all`. It knows nothing of stream metadata until a scavenge. */
  all: LoggedEvent[] = [];
  readonly listeners = new Set<() => void>();
  private readonly streams = new Map<string, LoggedEvent[]>();
  private nextPosition = 185;

  lastRevision(stream: string) {
    return (this.streams.get(stream)?.length ?? 0) - 1;
  }

  /** `expected` is -1 for "no stream". At an older revision, ids that are already there count as a success. */
  append(stream: string, expected: number | 'any', proposed: ProposedEvent[]) {
    const events = this.streams.get(stream) ?? [];
    if (expected !== 'any' && expected !== events.length - 1) {
      return proposed.every(({ id }, index) => events[expected + 1 + index]?.id === id);
    }
    this.streams.set(stream, events);
    for (const event of proposed) {
      const logged = { ...event, stream, revision: events.length, position: this.nextPosition };
      this.nextPosition += 100 + sizeOf(event);
      events.push(logged);
      this.all.push(logged);
    }
    for (const listener of this.listeners) listener();
    return true;
  }

  read(stream: string, from: number, backwards: boolean, count: number) {
    const events = this.streams.get(stream);
    if (!events) return undefined;
    const first = this.firstRevision(stream);
    if (!backwards) return events.slice(Math.max(first, from), Math.max(first, from) + count);
    const end = Math.min(from + 1, events.length);
    return events.slice(Math.max(first, end - count), end).reverse();
  }

  /** Starts with the event at `position`, if there is one. */
  readAll(position: number, count: number) {
    const start = this.all.findLastIndex((event) => event.position < position) + 1;
    return this.all.slice(start, start + count);
  }

  scavenge() {
    this.all = this.all.filter(({ stream, revision }) => revision >= this.firstRevision(stream));
  }

  private firstRevision(stream: string) {
    const metadata = this.streams.get(`$$${stream}`)?.at(-1);
    const { $tb = 0, $maxCount = Infinity } = metadata ? JSON.parse(Buffer.from(metadata.data).toString()) : {};
    return Math.max($tb, this.lastRevision(stream) + 1 - $maxCount);
  }
}
