import type { Tool as Listing } from '@modelcontextprotocol/server';
import type { Access } from './access.js';
import { withOptionalSession, withSecretId } from './driving.js';
import { inputSchemaOf, type ObjectSchema, outputSchemaOf } from './json-schema.js';
import { AUTHORING_TOOLS } from './tools/authoring.js';
import { COMMAND_TOOLS, START_TOOL } from './tools/commands.js';
import { LIST_SESSIONS_TOOL, SESSION_QUERY_TOOLS } from './tools/queries.js';
import type { Tool } from './tools/tool.js';

export interface Entry {
  tool: Tool;
  inputSchema: ObjectSchema;
  listing: Listing;
}

type Catalog = ReadonlyMap<string, Entry>;

const SESSION_TOOLS = [...SESSION_QUERY_TOOLS, ...COMMAND_TOOLS];

const TOOLS = {
  full: [...AUTHORING_TOOLS, START_TOOL, ...SESSION_TOOLS, LIST_SESSIONS_TOOL],
  driving: [withSecretId(START_TOOL), ...SESSION_TOOLS],
  pinned: SESSION_TOOLS.map(withOptionalSession),
};

export function entryOf(tool: Tool): Entry {
  const { name, title, description } = tool;
  const inputSchema = inputSchemaOf(tool.input);
  const annotations = { ...tool.annotations, openWorldHint: false };
  const listing = { name, title, description, annotations, inputSchema, outputSchema: outputSchemaOf(tool.output) };
  return { tool, inputSchema, listing: listing as unknown as Listing };
}

const catalogs: Partial<Record<keyof typeof TOOLS, Catalog>> = {};

/** The tools of a mode. Their JSON Schemas are made once in a process, though HTTP builds a server for each request. */
export function catalogFor({ driving }: Access): Catalog {
  const mode = !driving ? 'full' : driving.sessionId === undefined ? 'driving' : 'pinned';
  return (catalogs[mode] ??= new Map(TOOLS[mode].map((tool) => [tool.name, entryOf(tool)])));
}
