import { z } from 'zod';
import {
  Address,
  Count,
  Key,
  Name,
  optional,
  SessionEventSchema,
  SessionStatusSchema,
  StorylineKey,
  Time,
} from '#engine';

export const SessionQuerySchema = z.strictObject({
  storyline: optional(StorylineKey),
  version: optional(Count),
  status: optional(SessionStatusSchema),
  subject: optional(Name),
  node: optional(Key).describe('A node that the session stands on, or the terminal it ended on.'),
  waiting_on: optional(Address).describe(
    'The address of a pending or active branch. Without item keys it matches every item.',
  ),
  idle_since: optional(Time).describe('Active sessions that have not changed since this time.'),
  limit: optional(Count.max(1000)).describe('The default is 50.'),
  cursor: optional(z.string().max(200)).describe('The next_cursor of the page before.'),
});

export const SessionSummarySchema = z.object({
  session_id: z.string(),
  storyline: z.string(),
  version: z.int(),
  status: SessionStatusSchema,
  subject: z.string().optional(),
  seq: z.int(),
  started_at: z.string(),
  updated_at: z.string(),
  nodes: z.array(z.string()),
  waiting_on: z.array(z.string()),
});

export const SessionPageSchema = z.object({
  sessions: z.array(SessionSummarySchema).describe('Newest first.'),
  next_cursor: z.string().nullable(),
  lag_ms: z.number().describe('The age of the oldest command that this list does not show yet; 0 if it shows all.'),
});

export const EventQuerySchema = z.strictObject({
  after: optional(z.int().min(0)).describe('A seq. The default is 0.'),
  limit: optional(Count.max(10_000)).describe('The default is 1,000.'),
});

export const EventPageSchema = z.object({
  events: z.array(SessionEventSchema),
  next_cursor: z.int().nullable().describe('The `after` of the next page; null on the last.'),
});

export const StatisticsSchema = z.object({
  storyline: z.string(),
  sessions: z.record(SessionStatusSchema, z.int()),
  nodes: z.array(z.object({ node: z.string(), sessions: z.int() })).describe('Where active sessions stand.'),
  branches: z.array(
    z.object({
      branch: z.string().describe('Its address without item keys.'),
      waiting: z.int().describe('Active sessions that wait on it.'),
      completed: z.int(),
      finished_last: z.int().describe('Joins that it was the last to complete for.'),
      median_ms: z.number().nullable().describe('From entered to completed, to three significant digits.'),
      p95_ms: z.number().nullable(),
    }),
  ),
  most_often_last: z.string().nullable(),
  lag_ms: z.number(),
});

export type SessionQuery = z.input<typeof SessionQuerySchema>;
export type SessionSummary = z.infer<typeof SessionSummarySchema>;
export type SessionPage = z.infer<typeof SessionPageSchema>;
export type EventQuery = z.input<typeof EventQuerySchema>;
export type EventPage = z.infer<typeof EventPageSchema>;
export type Statistics = z.infer<typeof StatisticsSchema>;
