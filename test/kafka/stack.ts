import { jest } from '@jest/globals';
import { freshTopics } from '../support/kafka.js';
import { publish } from '../support/publish.js';
import { startService } from '../support/service.js';
import { freshStore, type StoreName } from '../support/stores.js';
import { until } from '../support/until.js';
import { VISA } from './visa.js';

export type Stack = Awaited<ReturnType<typeof startStack>>;

export const readiness = async ({ url }) => (await (await fetch(`${url}/readyz`)).json()) as any;

export async function metric({ url }, name) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
  return Number(lines.find((line) => line.startsWith(`storylines_${name} `))?.split(' ')[1]);
}

/**
 * Services in this process, on a fresh store and fresh topics, with the visa storyline published: one for HTTP alone,
 * and unless `idle`, a command service and a projector on Kafka.
 */
export async function startStack(options: { store?: StoreName; brokers?: string; idle?: boolean } = {}) {
  const store = await freshStore(options.store ?? 'sqlite');
  const topics = await freshTopics(options.brokers);
  const http = await startService({ store });
  const { runtime } = http.running.service;
  const consumers = [] as (typeof http)[];
  const publishers = [] as (typeof http)[];
  const open = async (app, list, env) => {
    const service = await startService({ store, app, env: { ...topics.env, ...env } });
    list.push(service);
    return service;
  };

  const stack = {
    api: http.client,
    store: runtime.store,
    topics,
    consumers,
    publishers,
    publish: ({ key, graph }) => publish(http.client, key, graph),
    openConsumer: (env = {}) => open('command', consumers, env),
    async startConsumer(env = {}) {
      const service = await stack.openConsumer(env);
      await until(async () => (await readiness(service)).checks.kafka === 'ok');
      return service;
    },
    async startPublisher(env = {}) {
      const service = await open('projector', publishers, env);
      await until(() => metric(service, 'kafka_publisher_up'));
      return service;
    },
    /** A session's results, once it has that many. */
    resultsOf: (id, count) =>
      until(() => {
        const results = topics.results.filter(({ session_id }) => session_id === id);
        return results.length >= count ? results : undefined;
      }),
    /** Runs `plant` ahead of the runtime for every command, so that it can throw. */
    plantFault(plant) {
      const prototype = Object.getPrototypeOf(runtime.as({ roles: [] }));
      const { send } = prototype;
      jest.spyOn(prototype, 'send').mockImplementation(async function (this: unknown, ...args) {
        plant(args[0]);
        return send.apply(this, args);
      });
    },
    async close() {
      jest.restoreAllMocks();
      await Promise.all([...[http, ...consumers, ...publishers].map((service) => service.stop()), topics.stop()]);
      await Promise.all([topics.close(), store.close()]);
    },
  };
  await stack.publish(VISA);
  if (!options.idle) await Promise.all([stack.startConsumer(), stack.startPublisher()]);
  return stack;
}
