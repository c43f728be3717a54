import type { KafkaMessage } from 'kafkajs';
import type { RefusalContext } from '#api';
import { isJsonObject, Refusal, SessionId } from '#engine';

/** A record over the limit is still read for its ids, up to this size. */
const READABLE_BYTES = 2_000_000;
const HEADER_BYTES = 512;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A record of the commands topic, with its origin. */
export interface CommandRecord {
  topic: string;
  partition: number;
  message: KafkaMessage;
}

export type DeadLetterReason = 'not_json' | 'not_a_command' | 'too_large' | 'failed';

export interface Reading {
  /** The value's fields, with the ids that the record supplies. Nothing has checked them yet. */
  command: Record<string, unknown>;
  /** Set if the record cannot hold a command. */
  fault?: { reason: DeadLetterReason; refusal: Refusal<RefusalContext> };
}

/** The same on every delivery. The timestamp tells a record from one at its offset in a topic that was made anew. */
export function derivedCommandId({ topic, partition, message }: CommandRecord): string {
  return `${topic}:${partition}:${message.offset}@${message.timestamp}`;
}

/** A header's last value, unless it is too long to pass on. */
export function header({ message }: CommandRecord, name: string): Buffer | undefined {
  const values = message.headers?.[name];
  const value = Array.isArray(values) ? values.at(-1) : values;
  return Buffer.isBuffer(value) && value.length <= HEADER_BYTES ? value : undefined;
}

export function readRecord(record: CommandRecord, commandBytes: number): Reading {
  const { key, value } = record.message;
  const bytes = value?.length ?? 0;
  const json = value && bytes <= Math.max(commandBytes, READABLE_BYTES) ? parseJson(value) : undefined;
  const command: Record<string, unknown> = isJsonObject(json) ? json : {};
  command.command_id ??= derivedCommandId(record);
  if (key?.length) command.session_id ??= key.toString('utf8', 0, READABLE_BYTES);

  const faulty = (reason: DeadLetterReason, detail: string): Reading => {
    const refusal = new Refusal(reason === 'too_large' ? 'limit_exceeded' : 'invalid_request', detail);
    return { command, fault: { reason, refusal } };
  };
  if (bytes > commandBytes) {
    return faulty('too_large', `The command has ${bytes} bytes and the limit is ${commandBytes}. Send a smaller one.`);
  }
  if (json === undefined) return faulty('not_json', "The record's value is not JSON in UTF-8. Send one JSON object.");
  if (command !== json) return faulty('not_a_command', "The record's value must be one JSON object with a type.");
  return { command };
}

/** The session that a command names, spelt as the runtime will spell it. */
export function sessionIdOf({ command }: Reading): string | undefined {
  return SessionId.safeParse(command.session_id).data;
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch {
    return undefined;
  }
}
