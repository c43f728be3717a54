import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { isRefusal, refused, Unavailable } from '#api';
import { parse, Refusal } from '#engine';
import type { Access } from './access.js';
import type { Entry } from './catalog.js';
import { confine } from './driving.js';
import { refusalText } from './text/refusal.js';
import type { Arguments } from './tools/tool.js';

/** Models often send an object or a number as a JSON string, and null for what they mean to leave out. */
function decoded(args: Arguments, { inputSchema, tool }: Entry): Arguments {
  const result = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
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
  return tool.tidy?.(result) ?? result;
}

function result(answer: object, text: string, isError: boolean): CallToolResult {
  return { content: [{ type: 'text', text }], structuredContent: answer, ...(isError && { isError }) };
}

function failure(error: unknown, access: Access, command_id: string | undefined): CallToolResult {
  if (isRefusal(error)) {
    const answer = refused(error);
    return result(answer, refusalText(answer), true);
  }
  const isPassing = error instanceof Unavailable;
  if (!isPassing) access.onError(error);
  const again = command_id === undefined ? '' : `, with command_id ${JSON.stringify(command_id)}`;
  const detail = isPassing
    ? `${error.message} This is not a refusal. Try again shortly${again}.`
    : "Storylines met an internal error, which is in the operator's log.";
  return result({ status: 'failed', code: isPassing ? error.code : 'internal', detail, command_id }, detail, true);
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
  let commandId: string | undefined;
  try {
    const parsed = parse(tool.input, decoded(args, entry));
    // A call that fails may have been carried out, so the model is told the id that makes a second try safe.
    if ('command_id' in tool.input.shape) commandId = (parsed.command_id ??= randomUUID()) as string;
    const answer = await tool.run(driving ? confine(parsed, driving.sessionId) : parsed, { storylines, traceparent });
    return result(answer, tool.text?.(answer) ?? JSON.stringify(answer), false);
  } catch (error) {
    return failure(error, access, commandId);
  }
}
