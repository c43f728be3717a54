// What the conformance suite asks for by name. None of this is in the product.
import type { CallToolResult, ReadResourceResult, Server, ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { Refusal } from '#engine';
import type { Access } from '#mcp';
import { catalogFor, type Entry, entryOf } from '../../libs/mcp/src/catalog.js';
import { createServer } from '../../libs/mcp/src/server.js';
import { READS, type Tool } from '../../libs/mcp/src/tools/tool.js';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const WAV = 'UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==';

const TEXT = { type: 'text', text: 'A fixture.' } as const;
const IMAGE = { type: 'image', data: PNG, mimeType: 'image/png' } as const;
const TEXT_RESOURCE = { uri: 'test://static-text', mimeType: 'text/plain', text: TEXT.text };
const EMBEDDED = { type: 'resource', resource: TEXT_RESOURCE } as const;

/** The product's tools answer in text alone, so these replace the answer after the product has run the call. */
const CONTENT: Record<string, CallToolResult['content']> = {
  test_image_content: [IMAGE],
  test_audio_content: [{ type: 'audio', data: WAV, mimeType: 'audio/wav' }],
  test_embedded_resource: [EMBEDDED],
  test_multiple_content_types: [TEXT, IMAGE, EMBEDDED],
};

const RESOURCES: ReadResourceResult['contents'] = [
  TEXT_RESOURCE,
  { uri: 'test://static-binary', mimeType: 'image/png', blob: PNG },
  { uri: 'test://template/123/data', mimeType: 'application/json', text: '{"id":"123"}' },
];

function fixture(name: string, run: Tool['run'] = () => Promise.resolve({})): Entry {
  const schemas = { input: z.strictObject({}), output: z.object({}) };
  return entryOf({
    name,
    title: name,
    description: TEXT.text,
    permission: 'read_sessions',
    annotations: READS,
    ...schemas,
    run,
  });
}

/** The product lists schemas with no references, so this one is given whole. */
function schemaFixture(): Entry {
  const entry = fixture('json_schema_2020_12_tool');
  entry.listing.inputSchema = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    $defs: { address: { type: 'object', properties: { city: { type: 'string' } } } },
    properties: { address: { $ref: '#/$defs/address' } },
    additionalProperties: false,
  };
  return entry;
}

const TOOLS = [
  ...['test_simple_text', 'test_tool_with_progress', ...Object.keys(CONTENT)].map((name) => fixture(name)),
  fixture('test_error_handling', () => Promise.reject(new Refusal('invalid_request', 'This fixture always refuses.'))),
  schemaFixture(),
];

async function reportProgress({ mcpReq }: ServerContext): Promise<void> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return;
  for (const progress of [0, 50, 100]) {
    await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } });
  }
}

/** The product's server, with the fixtures beside its own tools and resource. */
export function createServerWithFixtures(access: Access): Server {
  for (const entry of TOOLS) (catalogFor(access) as Map<string, Entry>).set(entry.tool.name, entry);
  const server = createServer(access);
  const callTool = server['_getRequestHandler']('tools/call')!;
  const readResource = server['_getRequestHandler']('resources/read')!;

  server.setRequestHandler('tools/call', async (request, context) => {
    const { name } = request.params;
    if (name === 'test_tool_with_progress') await reportProgress(context);
    const result = (await callTool({ jsonrpc: '2.0', id: context.mcpReq.id, ...request }, context)) as CallToolResult;
    return { ...result, content: CONTENT[name] ?? result.content };
  });
  server.setRequestHandler('resources/read', async (request, context) => {
    const contents = RESOURCES.filter(({ uri }) => uri === request.params.uri);
    if (contents.length > 0) return { contents };
    return (await readResource({ jsonrpc: '2.0', id: context.mcpReq.id, ...request }, context)) as ReadResourceResult;
  });
  return server;
}
