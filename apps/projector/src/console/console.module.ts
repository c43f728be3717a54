import fastifyStatic from '@fastify/static';
import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { packagePath } from '#package';

const BUILT_CONSOLE = packagePath('dist/apps/console');

/** Each of these is the one page, which then shows the view that its URL names. */
const VIEWS = ['/', '/new', '/storylines', '/storylines/*', '/sessions', '/sessions/*'];

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  // A URL of the console can name a person.
  'referrer-policy': 'no-referrer',
};

async function serveConsole(routes: FastifyInstance): Promise<void> {
  routes.addHook('onRequest', async (_request, reply) => void reply.headers(HEADERS));
  await routes.register(fastifyStatic, {
    root: `${BUILT_CONSOLE}/assets`,
    prefix: '/assets/',
    wildcard: false,
    maxAge: '1y',
    immutable: true,
  });
  // npm gives every packed file the same date, so only a fresh copy is sure to name the assets of this release.
  const fresh = { maxAge: 0, immutable: false, etag: false, lastModified: false };
  for (const url of VIEWS) routes.get(url, (_request, reply) => reply.sendFile('index.html', BUILT_CONSOLE, fresh));
}

/** The web console's files. They hold no data, so they need no key; the page then calls the public API. */
@Module({})
export class ConsoleModule implements OnModuleInit {
  constructor(@Inject(HttpAdapterHost) private readonly host: HttpAdapterHost) {}

  async onModuleInit(): Promise<void> {
    await this.host.httpAdapter.getInstance<FastifyInstance>().register(serveConsole);
  }
}
