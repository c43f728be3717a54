import { z } from 'zod';
import { DEFAULT_LIMITS, type Limits } from '#engine';

function wholeNumber(least: number, most: number): z.ZodType<number, string> {
  const message = `must be a whole number from ${least} to ${most}`;
  return z.string().regex(/^\d+$/, message).transform(Number).pipe(z.number().min(least, message).max(most, message));
}

function amount(fallback: number, meaning: string, most = 2 ** 31): z.ZodType<number, string | undefined> {
  return wholeNumber(1, most).default(fallback).describe(meaning);
}

const HostName = z.string().regex(/^([\w.-]+|\[[\da-f:]+\])$/, 'must be host names with no scheme or port');

export const ServiceEnvSchema = z.object({
  STORYLINES_DATA: z.string().default('./.storylines').describe('The folder of the SQLite files.'),
  HOST: z.string().default('127.0.0.1').describe('The address to listen on. Any but loopback needs an API key.'),
  PORT: wholeNumber(0, 65_535).default(7700).describe('The port to listen on; 0 takes a free one.'),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must start with postgres://')
    .optional()
    .describe('PostgreSQL, for the read model and, without EVENTSTORE_URL, for the events.'),
  EVENTSTORE_URL: z
    .string()
    .regex(/^(esdb|kurrentdb)(\+discover)?:\/\//, 'must start with esdb:// or kurrentdb://')
    .optional()
    .describe('EventStoreDB or KurrentDB, for the events.'),
  LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'], 'must be debug, info, warn, error or silent')
    .default('info')
    .describe('debug, info, warn, error or silent. Only debug logs each request.'),
  STORYLINES_ADMIN_KEY: z
    .string()
    .regex(/^[!-~]{32,200}$/, 'must be 32 to 200 ASCII characters with no spaces; try `openssl rand -hex 32`')
    .optional()
    .describe('The secret of an admin key, made at start unless it was made before.'),
  STORYLINES_ALLOWED_HOSTS: z
    .string()
    .transform((text) => text.split(',').flatMap((name) => name.trim().toLowerCase() || []))
    .pipe(z.array(HostName))
    .default([])
    .describe('Host names besides loopback, separated by commas, that a service with no keys answers to.'),
  STORYLINES_KEY: z.string().optional().describe('The API key that the CLI sends with `--url`.'),
});

export const LoadEnvSchema = z.object({
  STORYLINES_MAX_QUEUED_COMMANDS: amount(10_000, 'Commands that wait for the store. More get 429.'),
  STORYLINES_MAX_BYTES_IN_FLIGHT: amount(16_000_000, 'Bytes of large request bodies being handled. More get 429.'),
  STORYLINES_MAX_CONNECTIONS: amount(4_096, 'Open connections. More are closed at once.'),
  STORYLINES_MAX_STREAMS: amount(1_000, 'Event streams, exports and verifications being sent. More get 429.'),
  STORYLINES_SHUTDOWN_MS: amount(8_000, 'How long a shutdown waits for open requests before it drops them.'),
});

const LIMITS: Record<keyof Limits, [meaning: string, most?: number]> = {
  storylineBytes: ['A storyline, as JSON.'],
  appendBytes: ['All that one command appends. Kafka and older EventStoreDB servers stop at 1 MB.'],
  nodes: ['Nodes in a storyline.'],
  forkBranches: ['Branches in one open fork.'],
  forkDepth: ['Forks inside each other.'],
  commandBytes: ['A command, as JSON.'],
  commandEvents: ['Events from one command.'],
  commandSteps: ['Steps of expression evaluation and data copying in one command.'],
  dataBytes: ["A session's data, as JSON."],
  dataDepth: ["Levels in a session's data; at most 256.", 256],
  sessionEvents: ['Events in a session. Cancelling stays possible beyond it.'],
  storedRefusals: ['Refusals stored in a session. Later ones are answered but not stored.'],
  pendingInputs: ['Messages in one session that wait for the judge.'],
};

const LIMIT_NAMES = Object.keys(LIMITS) as (keyof Limits)[];

function variableOf(limit: keyof Limits): string {
  return `STORYLINES_MAX_${limit.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

export const LimitsEnvSchema = z.object(
  Object.fromEntries(LIMIT_NAMES.map((limit) => [variableOf(limit), amount(DEFAULT_LIMITS[limit], ...LIMITS[limit])])),
);

export function limitsOf(env: Record<string, unknown>): Limits {
  return Object.fromEntries(LIMIT_NAMES.map((limit) => [limit, env[variableOf(limit)]])) as unknown as Limits;
}
