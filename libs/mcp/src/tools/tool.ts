import type { ToolAnnotations } from '@modelcontextprotocol/server';
import type { z } from 'zod';
import type { Storylines } from '#api';
import type { Permission } from '#runtime';

export type Arguments = Record<string, unknown>;

export interface Call {
  storylines: Storylines;
  traceparent?: string;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Answer extends object = object> {
  name: string;
  title: string;
  description: string;
  permission: Permission;
  annotations: ToolAnnotations;
  input: Input;
  output: z.ZodObject;
  /** Takes out of the arguments what models add with good reason. */
  tidy?(args: Arguments): Arguments;
  run(args: z.output<Input>, call: Call): Promise<Answer>;
  /** The answer for clients that show a model only text. The default is its JSON. */
  text?(answer: Answer): string;
}

/** Ties a tool's arguments and answer to its schemas. */
export function tool<Input extends z.ZodObject, Answer extends object>(definition: Tool<Input, Answer>): Tool {
  return definition;
}

export const READS: ToolAnnotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true };
export const ADDS: ToolAnnotations = { readOnlyHint: false, destructiveHint: false };
export const DESTROYS: ToolAnnotations = { readOnlyHint: false, destructiveHint: true };
