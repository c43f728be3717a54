import 'reflect-metadata';
import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type DynamicModule, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Logger } from 'pino';
import type { Config } from './config/read.js';
import { OperatorError } from './failure.js';
import { createAdapter } from './http/adapter.js';
import { Gate, type Route } from './http/gate.js';
import { OperationsController } from './http/operations.controller.js';
import { isLoopback } from './http/origin.js';
import { ProblemFilter } from './http/problem-filter.js';
import { Streams } from './http/streams.js';
import { createLog } from './log.js';
import { Metrics } from './metrics.js';
import { openConfiguredRuntime } from './open-runtime.js';
import { Service } from './service.js';

/** An app's root module. `register` can import a module only if the configuration calls for it. */
export interface App {
  register(service: Service): DynamicModule | Promise<DynamicModule>;
}

export interface RunningService {
  url: string;
  service: Service;
  routes: readonly Route[];
  /** Answers what it has accepted, then closes the store. */
  close(): Promise<void>;
}

const IDLE_SWEEP_MS = 20;

@Module({ controllers: [OperationsController], providers: [Streams], exports: [Streams] })
class ServiceModule {}

async function createApp(service: Service, apps: App[], gate: Gate): Promise<NestFastifyApplication> {
  const problems = new ProblemFilter(service);
  const adapter = createAdapter(service, problems);
  gate.guard(adapter.getInstance());
  const root: DynamicModule = {
    module: ServiceModule,
    global: true,
    imports: await Promise.all(apps.map(async (app) => app.register(service))),
    providers: [{ provide: Service, useValue: service }],
    exports: [Service],
  };
  const options = { logger: false, bodyParser: false, abortOnError: false } as const;
  return (await NestFactory.create<NestFastifyApplication>(root, adapter, options)).useGlobalFilters(problems);
}

async function requireKeysBeyondLoopback({ config, runtime }: Service): Promise<void> {
  if (config.STORYLINES_ADMIN_KEY) await runtime.keys.bootstrap(config.STORYLINES_ADMIN_KEY);
  if (isLoopback(config.HOST) || (await runtime.keys.exist())) return;
  throw new OperatorError(
    `With no API keys the service listens only on loopback, and HOST is ${config.HOST}. ` +
      'Set STORYLINES_ADMIN_KEY, or run `storylines keys create admin --roles admin` first.',
  );
}

async function listen(app: NestFastifyApplication, { HOST, PORT }: Config): Promise<string> {
  await app.init();
  await app.listen(PORT, HOST).catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new OperatorError(
      code === 'EADDRINUSE'
        ? `Port ${PORT} on ${HOST} is in use. Stop the program that has it, or choose another with --port or PORT.`
        : `Cannot listen on port ${PORT} of ${HOST} (${message}). Check HOST and PORT.`,
    );
  });
  const { port } = app.getHttpServer().address() as AddressInfo;
  return `http://${HOST.includes(':') ? `[${HOST}]` : HOST}:${port}`;
}

/** A keep-alive connection would hold the server open long after its last answer. */
async function drain(app: NestFastifyApplication, graceMs: number): Promise<void> {
  const server = app.getHttpServer();
  const sweeper = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
  const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
  try {
    await app.close();
  } finally {
    clearInterval(sweeper);
    clearTimeout(deadline);
  }
}

/** Runs one app, or both, on one port and one runtime. */
export async function startService(
  config: Config,
  apps: App[],
  log: Logger = createLog(config.LOG_LEVEL),
): Promise<RunningService> {
  const metrics = new Metrics();
  const runtime = await openConfiguredRuntime(config, log, metrics);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const service = new Service(config, log, runtime, metrics, closing.signal);
  service.checks.set('service', () => (closing.signal.aborted ? 'shutting down' : undefined));
  service.checks.set('store', async () => ((await runtime.health()).store ? undefined : 'unavailable'));

  let app: NestFastifyApplication | undefined;
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing.abort();
    closed ??= Promise.resolve(app && drain(app, config.STORYLINES_SHUTDOWN_MS)).finally(() => runtime.close());
    return closed;
  };
  try {
    await requireKeysBeyondLoopback(service);
    const gate = new Gate(service);
    app = await createApp(service, apps, gate);
    const url = await listen(app, config);
    log.info({ url }, 'Listening');
    return { url, service, routes: gate.routes, close };
  } catch (error) {
    await close();
    throw error;
  }
}
