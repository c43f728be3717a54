import { readFileSync } from 'node:fs';
import { Client, type ClientOptions, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from './service.js';

export const VISA_CALL = JSON.parse(readFileSync(new URL('../cases/visa-call.json', import.meta.url), 'utf8'));

interface ToolAnswer {
  isError: boolean;
  text: string;
  /** The structured content. */
  data: any;
}

async function connect(transport: Parameters<Client['connect']>[0], options?: ClientOptions) {
  const client = new Client({ name: 'test', version: '1.0.0' }, options);
  await client.connect(transport);
  // Once it has listed the tools, the client checks every answer against their output schemas.
  const { tools } = await client.listTools();
  async function call(name: string, args: object = {}): Promise<ToolAnswer> {
    const { isError = false, content, structuredContent } = await client.callTool({ name, arguments: { ...args } });
    return { isError, text: (content[0] as { text: string }).text, data: structuredContent };
  }
  return { client, tools, names: tools.map(({ name }) => name).sort(), call, close: () => client.close() };
}

export type Mcp = Awaited<ReturnType<typeof connect>>;

export function mcpOverHttp(url: string, key?: string, options?: ClientOptions) {
  const requestInit = key ? { headers: { authorization: `Bearer ${key}` } } : undefined;
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }), options);
}

/** Starts `storylines mcp` from `dist`. */
export function mcpOverStdio(flags: string[], process_: { env?: Record<string, string>; cwd?: string } = {}) {
  return connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...flags], ...process_ }));
}
