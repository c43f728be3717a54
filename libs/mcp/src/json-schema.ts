import { z } from 'zod';
import { Id, Key } from '#engine';

export interface JsonSchema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  format?: string;
  anyOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

export interface ObjectSchema extends JsonSchema {
  type: 'object';
  properties: Record<string, JsonSchema>;
}

const JSON_TYPES = ['object', 'array', 'string', 'number', 'boolean', 'null'];

/** Said of every key and id, and taught as well by the refusal of a bad one. */
const REPEATED = new Set([Key.description, Id.description]);

function mapProperties({ properties = {} }: JsonSchema, change: (member: JsonSchema) => JsonSchema): JsonSchema {
  const entries = Object.entries(properties).filter(([name]) => name !== '$schema');
  if (entries.length === 0) return {};
  return { properties: Object.fromEntries(entries.map(([name, member]) => [name, change(member)])) };
}

function descriptionOf({ description }: JsonSchema): JsonSchema {
  return description === undefined || REPEATED.has(description) ? {} : { description };
}

/** One type for each field, with no unions, references or bounds, which some models' APIs refuse. */
function plainInput(schema: JsonSchema): JsonSchema {
  const { anyOf, ...around } = schema;
  if (anyOf) return plainInput({ ...anyOf.find(({ type }) => type !== 'null'), ...around });
  return {
    type: [schema.type].flat().find((type) => type !== 'null'),
    ...descriptionOf(schema),
    ...(schema.enum && { enum: schema.enum }),
    ...(schema.format && { format: schema.format }),
    ...(schema.items && { items: plainInput(schema.items) }),
    ...mapProperties(schema, plainInput),
    ...(schema.required && { required: schema.required }),
  };
}

/** Names and types down to `depth` objects. It forbids no member, so that answers can gain some. */
function looseOutput(schema: JsonSchema, depth: number): JsonSchema {
  const types = [...new Set((schema.anyOf ?? [schema]).flatMap(({ type }) => type ?? JSON_TYPES))];
  return {
    ...(types.length === 1 ? { type: types[0] } : { anyOf: types.map((type) => ({ type })) }),
    ...descriptionOf(schema),
    ...(schema.items && { items: looseOutput(schema.items, depth) }),
    ...(depth > 0 && mapProperties(schema, (member) => looseOutput(member, depth - 1))),
  };
}

export function inputSchemaOf(input: z.ZodObject): ObjectSchema {
  return { properties: {}, ...plainInput(z.toJSONSchema(input, { io: 'input' }) as JsonSchema), type: 'object' };
}

/** Some clients check a tool error's structured content against this too, so it requires no member. */
export function outputSchemaOf(output: z.ZodObject): ObjectSchema {
  const { properties } = looseOutput(z.toJSONSchema(output, { io: 'input' }) as JsonSchema, 2);
  const refusal = { code: { type: 'string', description: 'Only in a refusal.' }, detail: { type: 'string' } };
  return { type: 'object', properties: { ...properties, ...refusal } };
}
