// Every message that Storylines writes to Kafka, each with a short form for a topic that cannot take the whole.
import { z } from 'zod';
import { type Accepted, AcceptedSchema, type Refused, RefusedSchema } from '#api';
import type { SessionEvent } from '#engine';
import { type CommandRecord, type DeadLetterReason, header } from './incoming.js';
import type { Content, Outgoing } from './sender.js';
import type { Topics } from './topics.js';

const SHORT_BYTES = 1_000;

const truncated = z.literal(true).optional().describe('Too large for the topic: `events` is empty or `detail` is cut.');

export const ResultSchema = z.discriminatedUnion('status', [
  AcceptedSchema.omit({ session: true }).extend({ truncated }),
  RefusedSchema.omit({ session: true, validation: true }).extend({ truncated }),
]);

export const DeadLetterHeadersSchema = z.object({
  'storylines-reason': z.enum(['not_json', 'not_a_command', 'too_large', 'failed']),
  'storylines-detail': z.string().describe('What is wrong, and the cure.'),
  'storylines-topic': z.string(),
  'storylines-partition': z.string(),
  'storylines-offset': z.string(),
  'storylines-timestamp': z.string(),
  'storylines-truncated': z
    .literal('true')
    .optional()
    .describe('Too large for the topic: read the rest at the origin.'),
});

export function eventMessage(topics: Topics, event: SessionEvent): Outgoing {
  const { session_id: key, type, traceparent } = event;
  const headers: Content['headers'] = traceparent === undefined ? { type } : { type, traceparent };
  return {
    topic: topics.events,
    key,
    value: JSON.stringify(event),
    headers,
    shortened: () => ({ key, value: JSON.stringify({ ...event, data: {}, truncated: true }), headers }),
  };
}

export function resultMessage(topics: Topics, record: CommandRecord, result: Accepted | Refused): Outgoing {
  const key = result.session_id;
  const traceparent = header(record, 'traceparent');
  const headers = traceparent && { traceparent };
  const shortened = (): Content => {
    const cut = result.status === 'accepted' ? { events: [] } : { detail: short(result.detail), errors: undefined };
    return { key, value: JSON.stringify({ ...result, ...cut, truncated: true }), headers };
  };
  return { topic: topics.results, key, value: JSON.stringify(result), headers, shortened };
}

/**
 * The answer to a request of Nest's ClientKafka.send, if the record is one. Only the one reply topic is served:
 * otherwise a producer could write to any topic with this service's rights.
 */
export function replyMessage(topics: Topics, record: CommandRecord, answer: Content): Outgoing | undefined {
  const correlationId = header(record, 'kafka_correlationId');
  if (!correlationId || header(record, 'kafka_replyTopic')?.toString() !== topics.replies) return undefined;
  const partition = header(record, 'kafka_replyPartition')?.toString() ?? '';
  const reply = ({ key, value, headers }: Content): Content => ({
    key,
    value,
    headers: { ...headers, kafka_correlationId: correlationId, 'kafka_nest-is-disposed': '1' },
  });
  const { shortened } = answer;
  return {
    topic: topics.replies,
    partition: /^\d{1,9}$/.test(partition) ? Number(partition) : undefined,
    ...reply(answer),
    shortened: shortened && (() => reply(shortened())),
  };
}

/** What makes ClientKafka.send fail. */
export function replyError(detail: string): Content {
  return { value: null, headers: { 'kafka_nest-err': detail } };
}

/** The record's own key, value and headers, with its origin and the reason in further headers. */
export function deadLetter(topics: Topics, record: CommandRecord, reason: DeadLetterReason, detail: string): Outgoing {
  const { key, value, headers = {}, offset, timestamp } = record.message;
  const notes = {
    'storylines-reason': reason,
    'storylines-detail': short(detail),
    'storylines-topic': record.topic,
    'storylines-partition': String(record.partition),
    'storylines-offset': offset,
    'storylines-timestamp': timestamp,
  } satisfies z.infer<typeof DeadLetterHeadersSchema>;
  // kafkajs reads a header named "constructor" as a list that starts with a function, which it cannot write.
  const own = Object.entries(headers).map(([name, values]): [string, Buffer[]] => [
    name,
    [values].flat().filter((part) => Buffer.isBuffer(part)),
  ]);
  return {
    topic: topics.deadLetters,
    key,
    value,
    headers: { ...Object.fromEntries(own), ...notes },
    shortened: () => ({
      key: key?.subarray(0, SHORT_BYTES),
      value: value?.subarray(0, SHORT_BYTES) ?? null,
      headers: { ...notes, 'storylines-truncated': 'true' },
    }),
  };
}

function short(text: string): string {
  return text.slice(0, SHORT_BYTES);
}
