import type { FastifyReply } from 'fastify';
import { Unavailable } from '#api';

/** Smaller bodies are not counted: the limits on connections and queued commands bound them. */
const SMALL_BYTES = 4_096;
const SWEEP_MS = 100;

/** Bounds the memory that request bodies hold, from before they are read until they are answered. */
export class BodyBudget {
  private readonly held = new Map<FastifyReply, number>();
  private heldBytes = 0;
  private sweeper: NodeJS.Timeout | undefined;

  constructor(private readonly mostBytes: number) {}

  reserve(reply: FastifyReply, bodyLimit: number): Unavailable | undefined {
    const { headers } = reply.request;
    const bytes = headers['transfer-encoding'] ? bodyLimit : Number(headers['content-length'] ?? 0);
    // A body over the limit is refused unread.
    if (bytes <= SMALL_BYTES || bytes > bodyLimit) return undefined;
    if (this.heldBytes + bytes > this.mostBytes) this.sweep();
    if (this.heldBytes + bytes > this.mostBytes && this.held.size > 0) {
      return new Unavailable('overloaded', 'Too many large requests are being handled. Send this one again shortly.');
    }
    this.held.set(reply, bytes);
    this.heldBytes += bytes;
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
    return undefined;
  }

  /** No one event marks the end: a command outlives a caller who hangs up, and a pipelined reply may never close. */
  private sweep(): void {
    for (const [reply, bytes] of this.held) {
      const { raw, body } = reply.request;
      if (!reply.sent && !(body === undefined && raw.socket.destroyed)) continue;
      this.held.delete(reply);
      this.heldBytes -= bytes;
    }
    if (this.held.size > 0) return;
    clearInterval(this.sweeper);
    this.sweeper = undefined;
  }
}
