// Runs the official MCP conformance suite on the product's server and HTTP handler, with the suite's fixtures added.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { fastify } from 'fastify';
import { type Access, createHttpHandler } from '#mcp';
import { openStorylines } from '../../libs/runtime/src/public.js';
import { OriginCheck } from '../../libs/service/src/http/origin.js';
import { createServerWithFixtures } from './fixtures.js';

const SUITE = '@modelcontextprotocol/conformance@0.1.16';
const NOT_APPLICABLE = resolve('tools/mcp-conformance/not-applicable.yaml');

const { values } = parseArgs({ options: { node: { type: 'string', default: process.execPath } } });

const folder = await mkdtemp(join(tmpdir(), 'storylines-conformance-'));
const storylines = await openStorylines({ dataDir: folder });
const access: Access = { storylines, can: () => true, onError: console.error };
const serve = createHttpHandler(createServerWithFixtures);
const origins = new OriginCheck([]);

const app = fastify({ forceCloseConnections: true }).post('/mcp', (request, reply) =>
  origins.refusal(request.headers) ? reply.code(403).send() : serve(access, request.raw, reply.raw, request.body),
);

try {
  const url = `${await app.listen({ host: '127.0.0.1', port: 0 })}/mcp`;
  const args = ['--yes', SUITE, 'server', '--url', url, '--suite', 'all', '--expected-failures', NOT_APPLICABLE];
  const env = { ...process.env, PATH: dirname(resolve(values.node)) + delimiter + process.env.PATH };
  const [status] = (await once(spawn('npx', args, { cwd: folder, env, stdio: 'inherit' }), 'close')) as [number | null];
  process.exitCode = status ?? 1;
} finally {
  await app.close();
  await storylines.close();
  await rm(folder, { recursive: true });
}
