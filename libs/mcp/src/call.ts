import type { CallToolResult } from '@modelcontextprotocol/server';
import { isRefusal, refused, Unavailable } from '#api';
import { parse, Refusal } from '#engine';
import type { Access } from './access.js';
import type { Entry } from './catalog.js';
import { confine } from './driving.js';
import { refusalText } from './text/refusal.js';

type Arguments = Record<string, unknown>;

/** Models often send an object or a number as a JSON string. */
function decoded(args: Arguments, { inputSchema }: Entry): Arguments {
  const result = { ...args };
  for (const [name, { type }] of Object.entries(inputSchema.properties)) {
    const value = args[name];
    if (type === 'string' || typeof value !== 'string') continue;
    try {
      result[name] = JSON.parse(value);
    } catch (error) {
      const message = `must be a JSON ${String(type)}, but is a string that is not JSON: ${(error as Error).message}`;
      throw new Refusal('invalid_request', `${name} ${message}.`, { errors: [{ path: name, message }] });
    }
  }
  return result;
}

function result(answer: object, text: string, isError: boolean): CallToolResult {
  return { content: [{ type: 'text', text }], structuredContent: answer, ...(isError && { isError }) };
}

function failure(error: unknown, access: Access): CallToolResult {
  if (isRefusal(error)) {
    const answer = refused(error);
    return result(answer, refusalText(answer), true);
  }
  const isPassing = error instanceof Unavailable;
  if (!isPassing) access.onError(error);
  const detail = isPassing
    ? `${error.message} This is not a refusal. Try again shortly, with the same command_id.`
    : "Storylines met an internal error, which is in the operator's log.";
  return result({ status: 'failed', code: isPassing ? error.code : 'internal', detail }, detail, true);
}

/** Runs a tool. Whatever goes wrong is a tool error, which a model sees and can act on. */
export async function callTool(
  entry: Entry,
  args: Arguments,
  access: Access,
  traceparent?: string,
): Promise<CallToolResult> {
  const { tool } = entry;
  const { storylines, driving } = access;
  try {
    const parsed = parse(tool.input, decoded(args, entry));
    const answer = await tool.run(driving ? confine(parsed, driving.sessionId) : parsed, { storylines, traceparent });
    return result(answer, tool.text?.(answer) ?? JSON.stringify(answer), false);
  } catch (error) {
    return failure(error, access);
  }
}
