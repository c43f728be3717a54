import { z } from 'zod';
import * as api from '#api';
import { CommandSchema, ReportSchema, StorylineSchema, ViewSchema } from '#engine';
import type { Permission } from '#runtime';

export interface Operation {
  id: string;
  summary: string;
  /** "open" needs no key, and "any" no role. */
  access: Permission | 'any' | 'open';
  query?: z.ZodObject;
  headers?: Record<string, z.ZodType>;
  body?: z.ZodType;
  bodyIsOptional?: true;
  /** By status: a JSON schema, or media types that are not JSON. */
  answers: Record<number, z.ZodType | string[]>;
  /** Statuses of refusals beyond those that any call can get. */
  refusals?: number[];
}

function read(id: string, access: Operation['access'], summary: string, answer: z.ZodType | string[]): Operation {
  return { id, access, summary, answers: { 200: answer } };
}

/** By tag, then by method and path. A test holds this to the routes that the apps serve. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  Authoring: {
    'POST /v1/storylines': {
      id: 'createStoryline',
      access: 'write_storylines',
      summary: 'Save the next version as a draft. The same content again returns the latest version.',
      body: StorylineSchema,
      answers: { 200: api.SavedStorylineSchema, 201: api.SavedStorylineSchema },
      refusals: [409],
    },
    'POST /v1/validations': {
      ...read('validate', 'write_storylines', 'Validate a graph, or a saved version.', ReportSchema),
      body: api.ValidationRequestSchema,
      refusals: [404],
    },
    'POST /v1/storylines/:key/publish': {
      ...read('publish', 'write_storylines', 'Give new sessions this version.', api.SavedStorylineSchema),
      body: api.VersionChoiceSchema,
      bodyIsOptional: true,
    },
    'GET /v1/storylines': read('listStorylines', 'read_storylines', 'List storylines.', api.StorylineListSchema),
    'GET /v1/storylines/:key': {
      ...read('getStoryline', 'read_storylines', 'Get a graph and its versions.', api.StorylineDetailSchema),
      query: api.VersionChoiceSchema,
    },
  },
  Commands: {
    'POST /v1/commands': {
      ...read('send', 'send_commands', 'Send a command. It is answered once it is durable.', api.AcceptedSchema),
      headers: {
        Prefer: z.string().describe('"return=minimal" leaves the session out of the answer.'),
        traceparent: z
          .string()
          .describe('W3C trace context, recorded with the events. One that is malformed is dropped.'),
      },
      body: CommandSchema,
      refusals: [404, 409],
    },
  },
  Sessions: {
    'GET /v1/sessions': {
      ...read(
        'listSessions',
        'read_sessions',
        'List sessions. It may lag, and says by how much.',
        api.SessionPageSchema,
      ),
      query: api.SessionQuerySchema,
    },
    'GET /v1/sessions/:id': read('getSession', 'read_sessions', 'Get the view, never a stale one.', ViewSchema),
    'GET /v1/sessions/:id/events': {
      ...read('getEvents', 'read_sessions', "Get a page of a session's events.", api.EventPageSchema),
      query: api.EventQuerySchema,
    },
    'GET /v1/sessions/:id/stream': {
      id: 'watch',
      access: 'read_sessions',
      summary: 'Follow a session as server-sent events. 204 means that it has ended and nothing is left to send.',
      query: api.StreamQuerySchema,
      headers: { 'Last-Event-ID': z.int().min(0).describe('A seq. It takes the place of `after`.') },
      answers: { 200: ['text/event-stream'], 204: [] },
    },
    'GET /v1/statistics/:key': read('statistics', 'read_sessions', "Get a storyline's figures.", api.StatisticsSchema),
  },
  Audit: {
    'GET /v1/sessions/:id/replay': {
      ...read('replay', 'read_sessions', 'Get the view at a seq or a time, from events alone.', ViewSchema),
      query: api.MomentSchema,
    },
    'GET /v1/sessions/:id/timeline': read(
      'timeline',
      'read_sessions',
      'Get the history as sentences.',
      api.TimelineSchema,
    ),
    'GET /v1/sessions/:id/verify': {
      ...read('verify', 'audit', "Check a session's history.", api.VerificationSchema),
      query: api.VerifyQuerySchema,
    },
    'GET /v1/sessions/:id/export': {
      ...read('export', 'audit', "Download a session's history.", ['application/jsonl', 'text/csv']),
      query: api.ExportQuerySchema,
    },
    'GET /v1/verifications': read('verifyAll', 'audit', 'Check every session: one Verification on each line.', [
      'application/x-ndjson',
    ]),
    'POST /v1/erasures': {
      ...read('erase', 'administer', "Remove a session's or a subject's content for good.", api.ErasureSchema),
      body: api.ErasureRequestSchema,
      refusals: [404],
    },
    'POST /v1/rebuilds': read('rebuild', 'administer', 'Make the read model again from the log.', api.RebuiltSchema),
  },
  Keys: {
    'POST /v1/keys': {
      id: 'createKey',
      access: 'administer',
      summary: 'Make an API key. From the first one on, every call needs a key.',
      body: api.KeyRequestSchema,
      answers: { 201: api.NewApiKeySchema },
      refusals: [409],
    },
    'GET /v1/keys': read('listKeys', 'administer', 'List API keys, without their secrets.', api.ApiKeyListSchema),
    'DELETE /v1/keys/:name': read('revokeKey', 'administer', 'Revoke an API key everywhere.', api.ApiKeySchema),
  },
  Operations: {
    'GET /v1/status': read('status', 'any', 'Get the lag, and who the caller is.', api.StatusSchema),
    'GET /healthz': read('health', 'open', 'Check that the process is up.', z.object({ status: z.literal('ok') })),
    'GET /readyz': {
      id: 'readiness',
      access: 'open',
      summary: 'Check that the process can do its work.',
      answers: { 200: api.ReadinessSchema, 503: api.ReadinessSchema },
    },
    'GET /metrics': read('metrics', 'any', 'Get Prometheus metrics.', ['text/plain']),
    'GET /openapi.json': read('openApi', 'open', 'Get this document.', z.object({ openapi: z.string() })),
  },
};
