import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { isRefusal, Unavailable } from '#api';
import { Service } from '../service.js';
import { secretOf } from './gate.js';

const HEARTBEAT_MS = 5_000;
/** A reader that takes nothing for this long is dropped. */
const STALLED_MS = 60_000;

interface Stream {
  headers: OutgoingHttpHeaders;
  /** A fault before the first piece is answered with a problem. */
  pieces: (signal: AbortSignal) => AsyncIterable<string>;
  /** Marks a stream that its reader can resume, which may therefore just end. Any other is cut, so that it shows. */
  heartbeat?: string;
}

/** Sends long answers no faster than their readers take them, and only while their keys are valid. */
@Injectable()
export class Streams {
  private readonly open = new Set<AbortController>();

  constructor(@Inject(Service) private readonly service: Service) {
    service.closing.addEventListener('abort', () => this.open.forEach((stop) => stop.abort()));
  }

  async send(reply: FastifyReply, stream: Stream): Promise<void> {
    const { config, metrics, closing, log } = this.service;
    if (this.open.size >= config.STORYLINES_MAX_STREAMS) {
      throw new Unavailable('overloaded', 'Too many streams are open. Close one, or try again shortly.');
    }
    const { raw: response, request } = reply;
    const { socket } = request.raw;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    if (socket.destroyed || closing.aborted) abort();
    socket.once('close', abort);
    metrics.streams.set(this.open.add(stop).size);
    const { heartbeat } = stream;
    const timer = setInterval(() => {
      if (heartbeat && !response.writableNeedDrain) response.write(heartbeat);
      this.checkKey(reply).catch(abort);
    }, HEARTBEAT_MS);
    try {
      await this.pump(reply, stream, stop.signal);
      response.end();
    } catch (error) {
      if (!response.headersSent && !stop.signal.aborted) throw error;
      const expected = stop.signal.aborted || isRefusal(error) || error instanceof Unavailable;
      if (!expected) log.error({ err: error, route: request.routeOptions.url }, 'A stream failed');
      reply.hijack();
      if (heartbeat && !response.writableNeedDrain) response.end();
      else response.destroy();
    } finally {
      clearInterval(timer);
      socket.off('close', abort);
      abort();
      this.open.delete(stop);
      metrics.streams.set(this.open.size);
    }
  }

  private async pump(reply: FastifyReply, { headers, pieces }: Stream, signal: AbortSignal): Promise<void> {
    const response = reply.raw;
    const begin = (): void => {
      if (response.headersSent) return;
      reply.hijack();
      response.writeHead(200, { ...(reply.getHeaders() as OutgoingHttpHeaders), ...headers });
    };
    for await (const piece of pieces(signal)) {
      await this.checkKey(reply);
      begin();
      signal.throwIfAborted();
      if (reply.request.method === 'HEAD') return;
      if (response.write(piece)) continue;
      const stalled = setTimeout(() => response.destroy(), STALLED_MS);
      await once(response, 'drain', { signal }).finally(() => clearTimeout(stalled));
    }
    signal.throwIfAborted();
    begin();
  }

  private async checkKey({ request }: FastifyReply): Promise<void> {
    await this.service.runtime.keys.authenticate(secretOf(request));
  }
}
