import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import * as api from '#api';
import * as engine from '#engine';
import { VERSION } from '#package';
import { ACCESS } from '#runtime';
import { PROBLEM_TYPE } from '../http/problem.js';
import { type Operation, OPERATIONS } from './operations.js';

const COMPONENTS = '#/components/schemas/';

const PATH_PARAMETERS: Record<string, z.ZodType> = {
  id: engine.SessionId,
  key: engine.StorylineKey,
  name: api.KeyRequestSchema.shape.name,
};

/** Every exported `XSchema` is the component X. */
const NAMES = new Map(
  Object.entries({ ...engine, ...api }).flatMap(([name, value]) =>
    name.endsWith('Schema') && value instanceof z.ZodType ? [[value as z.ZodType, name.slice(0, -6)] as const] : [],
  ),
);

const AS_INPUT: Pick<z.core.ToJSONSchemaParams, 'io' | 'override'> = {
  // An answer's objects then stay open, so that a client survives a field that is added later.
  io: 'input',
  // Adds what refinements have `stated`.
  override({ zodSchema, jsonSchema }) {
    for (const check of zodSchema._zod.def.checks ?? []) {
      Object.assign(jsonSchema, (check._zod.def as { params?: object }).params);
    }
  },
};

function inline(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, AS_INPUT);
  return rest;
}

function json(schema: z.ZodType, type = 'application/json'): object {
  const name = NAMES.get(schema);
  return { [type]: { schema: name ? { $ref: COMPONENTS + name } : inline(schema) } };
}

/** Those that `paths` leads to. */
function components(paths: object): object {
  const registry = z.registry<{ id: string }>();
  for (const [schema, id] of NAMES) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { ...AS_INPUT, uri: (id) => COMPONENTS + id });
  const used: Record<string, object> = {};
  const follow = (from: object): void => {
    for (const [, name = ''] of JSON.stringify(from).matchAll(/"#\/components\/schemas\/(\w+)"/g)) {
      if (used[name]) continue;
      const { $schema, $id, ...schema } = schemas[name] ?? {};
      follow((used[name] = schema));
    }
  };
  follow(paths);
  return used;
}

function parameters(path: string, { query, headers = {} }: Operation): object[] {
  const inPath = Object.entries(PATH_PARAMETERS).filter(([name]) => path.includes(`:${name}`));
  return [
    ...inPath.map(([name, schema]) => ({ name, in: 'path', required: true, schema: inline(schema) })),
    ...Object.entries(query ? (inline(query).properties ?? {}) : {}).map(([name, field]) => {
      // A query string has no null.
      const { anyOf, description } = field as z.core.JSONSchema.JSONSchema;
      return { name, in: 'query', description, schema: anyOf?.[0] ?? field };
    }),
    ...Object.entries(headers).map(([name, schema]) => ({ name, in: 'header', schema: inline(schema) })),
  ];
}

function responses(route: string, { access, answers, refusals = [] }: Operation): object {
  const statuses = [
    ...[400, 403, 431, ...refusals],
    ...(access === 'open' ? [] : [401, 429, 503]),
    ...(route.includes(':') ? [404] : []),
    ...(route.startsWith('GET') ? [] : [413, 415, 422]),
  ];
  const contents: Record<string, object> = {};
  for (const status of statuses) contents[status] = json(api.ProblemSchema, PROBLEM_TYPE);
  for (const [status, answer] of Object.entries(answers)) {
    contents[status] = Array.isArray(answer) ? Object.fromEntries(answer.map((type) => [type, {}])) : json(answer);
  }
  return Object.fromEntries(
    Object.entries(contents).map(([status, content]) => [status, { description: STATUS_CODES[status], content }]),
  );
}

function accessOf({ access }: Operation): object {
  if (access === 'open') return { security: [] };
  return { description: access === 'any' ? 'Any key.' : `Roles: ${[...ACCESS[access], 'admin'].join(', ')}.` };
}

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, operations] of Object.entries(OPERATIONS)) {
    for (const [route, operation] of Object.entries(operations)) {
      const [method = '', path = ''] = route.split(' ');
      const { id, summary, body, bodyIsOptional } = operation;
      (paths[path.replace(/:(\w+)/g, '{$1}')] ??= {})[method.toLowerCase()] = {
        operationId: id,
        tags: [tag],
        summary,
        ...accessOf(operation),
        parameters: parameters(path, operation),
        requestBody: body && { required: !bodyIsOptional, content: json(body) },
        responses: responses(route, operation),
      };
    }
  }
  const key = { type: 'http', scheme: 'bearer', description: 'Needed once the first key has been made.' };
  return {
    openapi: '3.1.0',
    info: { title: 'Storylines', version: VERSION, license: { name: 'MIT', identifier: 'MIT' } },
    tags: Object.keys(OPERATIONS).map((name) => ({ name })),
    security: [{ key: [] }, {}],
    paths,
    components: { schemas: components(paths), securitySchemes: { key } },
  };
}
