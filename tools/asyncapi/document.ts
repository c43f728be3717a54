import { z } from 'zod';
import { CommandSchema, optional, SessionEventSchema, SessionId } from '#engine';
import { DeadLetterHeadersSchema, ResultSchema, topicsOf } from '#kafka';

const traceparent = z.string().optional().describe('W3C trace context.');
const correlationId = z.string().describe('Chosen by the requester, and repeated in its reply.');
const topics = topicsOf('storylines');

/** On Kafka, the record's key can stand in for `session_id`. */
const KeyedCommandSchema = z.union(
  CommandSchema.options.map((command) =>
    (command as z.ZodObject).extend({ session_id: optional(SessionId).describe("By default, the record's key.") }),
  ),
);

const CommandHeadersSchema = z.object({
  traceparent,
  kafka_correlationId: correlationId.optional(),
  kafka_replyTopic: z.literal(topics.replies).optional(),
  kafka_replyPartition: z.string().optional(),
});

const CHANNELS = {
  commands: {
    summary: 'Commands, in order within each session.',
    payload: KeyedCommandSchema,
    headers: CommandHeadersSchema,
  },
  results: {
    summary: 'The answer to each command, at least once.',
    payload: ResultSchema,
    headers: z.object({ traceparent }),
  },
  replies: {
    summary: 'A copy of the result, for a command that carries the reply headers.',
    payload: ResultSchema,
    headers: z.object({ traceparent, kafka_correlationId: correlationId, 'kafka_nest-is-disposed': z.string() }),
  },
  events: {
    summary: 'Every session event, in order for each session, at least once. Deduplicate on session_id and seq.',
    payload: SessionEventSchema,
    headers: z.object({ type: z.string().describe("The event's type."), traceparent }),
  },
  deadLetters: {
    summary: 'Records that could not be handled, with their own key, value and headers.',
    payload: undefined,
    headers: DeadLetterHeadersSchema,
  },
};

function jsonSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });
}

/** The AsyncAPI 3 description of the Kafka interface, under the default topic prefix. */
export function asyncApiDocument(version: string): object {
  const channels: Record<string, object> = {};
  const operations: Record<string, object> = {};
  for (const [name, { summary, payload, headers }] of Object.entries(CHANNELS)) {
    const content = payload
      ? { payload: jsonSchema(payload), bindings: { kafka: { key: { type: 'string', description: 'session_id' } } } }
      : { contentType: 'application/octet-stream' };
    channels[name] = {
      address: topics[name as keyof typeof CHANNELS],
      messages: { [name]: { headers: jsonSchema(headers), ...content } },
    };
    operations[name] = {
      action: name === 'commands' ? 'receive' : 'send',
      summary,
      channel: { $ref: `#/channels/${name}` },
    };
  }
  return {
    asyncapi: '3.1.0',
    info: { title: 'Storylines over Kafka', version, license: { name: 'MIT' } },
    defaultContentType: 'application/json',
    servers: { local: { host: 'localhost:9092', protocol: 'kafka' } },
    channels,
    operations,
  };
}
