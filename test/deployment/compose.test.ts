// Docker is not needed: this runs the compose file's entry points, environment and proxy on this machine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { createClient } from '#client';
import { programPath } from '../../tools/services/programs.js';
import { freePort } from '../../tools/services/server.js';
import { firstSeqs, VISA_EVENTS, visaCommands } from '../kafka/visa.js';
import { freshTopics } from '../support/kafka.js';
import { publish } from '../support/publish.js';
import { freshStore } from '../support/stores.js';
import { until } from '../support/until.js';

const KEY = 'a-first-key-for-tests-0123456789abcdef';
const { services } = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });
const dockerfile = readFileSync('Dockerfile', 'utf8');
const imageEnv = Object.fromEntries(
  /^ENV (.*)$/m
    .exec(dockerfile)![1]!
    .split(' ')
    .map((pair) => pair.split('=')),
);
const healthCheck = JSON.parse(/^HEALTHCHECK [^[]*(\[.*\])$/m.exec(dockerfile)![1]!);

let topics, events, readModel, url, client;
const ports = { command: '', projector: '' };
const children = [];

function run([program, ...args], env) {
  const child = spawn(program === 'node' ? process.execPath : program, args, { env, stdio: 'ignore' });
  children.push(child);
  return child;
}

async function startLikeCompose(name) {
  const here = { STORYLINES_ADMIN_KEY: KEY, ...topics.env, ...events.env, ...readModel.env };
  // Each of the file's variables gets the address that its server has here.
  expect(Object.keys(here)).toEqual(expect.arrayContaining(Object.keys(services[name].environment)));
  ports[name] = String(await freePort());
  const env = { ...imageEnv, ...here, HOST: '127.0.0.1', PORT: ports[name], STORYLINES_DATA: '/dev/null/unwritable' };
  run(services[name].command, env);
  await until(() =>
    fetch(`http://127.0.0.1:${env.PORT}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  expect(await once(run(healthCheck, env), 'exit')).toEqual([0, null]);
}

beforeAll(async () => {
  [topics, events, readModel] = await Promise.all([freshTopics(), freshStore('eventstoredb'), freshStore('postgres')]);
  await Promise.all([startLikeCompose('command'), startLikeCompose('projector')]);
  const PROXY_PORT = String(await freePort());
  run([programPath('caddy'), 'run', '--config', services.proxy.volumes[0].split(':')[0]], {
    HOME: readModel.options.dataDir,
    PROXY_HOST: '127.0.0.1',
    PROXY_PORT,
    COMMAND_HOST: '127.0.0.1',
    COMMAND_PORT: ports.command,
    PROJECTOR_HOST: '127.0.0.1',
    PROJECTOR_PORT: ports.projector,
  });
  url = `http://127.0.0.1:${PROXY_PORT}`;
  client = createClient({ url, key: KEY });
  await until(() =>
    fetch(`${url}/healthz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
}, 120_000);

afterAll(async () => {
  await Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
  await Promise.all([topics?.close(), events?.close(), readModel?.close()]);
});

test('a session that is driven over Kafka can be followed live at the one address', async () => {
  await publish(client);
  const [first, ...rest] = visaCommands('s1');
  await client.send(first);

  const seen = [];
  for await (const { type } of client.watch('s1', 0, AbortSignal.timeout(45_000))) {
    // A proxy that buffered the stream would never get this far.
    if (seen.push(type) === 1) await topics.send(...rest);
  }
  expect(seen.slice(-2)).toEqual(['JoinFired', 'SessionCompleted']);
  await until(() => firstSeqs(topics.events).get('s1')?.length === VISA_EVENTS);
  await until(async () => (await client.listSessions({ status: 'completed' })).sessions.length === 1);
});

test('the proxy sends every documented route, and MCP, to a service that has it and asks for a key', async () => {
  const { paths } = (await (await fetch(`${url}/openapi.json`)).json()) as any;
  const routes = Object.entries<object>({ ...paths, '/mcp': { post: {} } }).filter(([path]) =>
    /^\/(v1|mcp)/.test(path),
  );
  expect(routes.length).toBeGreaterThan(15);
  for (const [path, methods] of routes) {
    for (const method of Object.keys(methods)) {
      const { status } = await fetch(url + path.replace(/{\w+}/g, 'x'), { method: method.toUpperCase() });
      expect({ method, path, status }).toEqual({ method, path, status: 401 });
    }
  }
});

test('ports are published on loopback only, and the image does not run as root', () => {
  const published = Object.values<any>(services).flatMap((service) => service.ports ?? []);
  expect(published).toEqual(['127.0.0.1:7700:7700', '127.0.0.1:9092:9092']);
  expect(dockerfile).toMatch(/^USER node$/m);
});
