// kafkajs allocates a zeroed buffer for every record and header, and another for every length. That is the largest cost
// of a command. Importing this file makes it write the same bytes for plain requests from Node's buffer pool.
import { createRequire } from 'node:module';
import type { Message } from 'kafkajs';

interface Encoder {
  size(): number;
  writeInt16(value: number): Encoder;
  writeInt32(value: number): Encoder;
  writeString(value: string | null): Encoder;
  writeEncoder(value: Encoder): Encoder;
}

interface Produce {
  acks: number;
  timeout: number;
  compression?: number;
  transactionalId?: string;
  producerId?: unknown;
  producerEpoch?: number;
  topicData: { topic: string; partitions: { partition: number; firstSequence?: number; messages: Message[] }[] }[];
}

type Protocol = (choice: { version: number }) => (produce: Produce) => { request: { encode(): Promise<Encoder> } };
type Field = string | Buffer | null | undefined;

/** Produce requests of these versions have one layout. */
const VERSIONS = [3, 4, 5, 6, 7];
const MOST_VARINT_BYTES = 5;

const require = createRequire(import.meta.url);
const Encoder = require('kafkajs/src/protocol/encoder.js') as new () => Encoder;
const { RecordBatch } = require('kafkajs/src/protocol/recordBatch/v0/index.js') as {
  RecordBatch: (batch: object) => Promise<Encoder>;
};
const api = require('kafkajs/src/protocol/requests/produce/index.js') as { protocol: Protocol };

const original = api.protocol;
api.protocol = (choice) => (produce) => {
  const exchange = original(choice)(produce);
  if (VERSIONS.includes(choice.version) && isPlain(produce)) exchange.request.encode = () => encodeRequest(produce);
  return exchange;
};

function isPlain({ compression, transactionalId, topicData }: Produce): boolean {
  const messages = topicData.flatMap(({ partitions }) => partitions).flatMap((partition) => partition.messages);
  return !compression && !transactionalId && messages.every(({ timestamp }) => timestamp === undefined);
}

async function encodeRequest({ acks, timeout, producerId, producerEpoch, topicData }: Produce): Promise<Encoder> {
  const request = new Encoder().writeString(null).writeInt16(acks).writeInt32(timeout).writeInt32(topicData.length);
  const now = Date.now();
  const shared = { producerId, producerEpoch, firstTimestamp: now, maxTimestamp: now };
  for (const { topic, partitions } of topicData) {
    request.writeString(topic).writeInt32(partitions.length);
    for (const { partition, firstSequence, messages } of partitions) {
      // These two members are all that a batch reads of a record's Encoder.
      const records = messages.map(encodeRecord).map((buffer) => ({ buf: buffer, buffer }));
      const batch = await RecordBatch({ ...shared, records, firstSequence, lastOffsetDelta: records.length - 1 });
      request.writeInt32(partition).writeInt32(batch.size()).writeEncoder(batch);
    }
  }
  return request;
}

/** Length, attributes, timestamp delta, offset delta, key, value, headers. */
function encodeRecord({ key, value, headers }: Message, offsetDelta: number): Buffer {
  const fields: Field[] = [key, value];
  for (const name in headers) {
    const values = headers[name];
    for (const each of Array.isArray(values) ? values : [values]) fields.push(name, each);
  }
  const lengths = fields.map((field) => (field == null ? -1 : Buffer.byteLength(field)));
  const buffer = Buffer.allocUnsafe(lengths.reduce((sum, length) => sum + length + MOST_VARINT_BYTES, 32));

  let at = writeVarInt(buffer, buffer.writeInt16BE(0, MOST_VARINT_BYTES), offsetDelta);
  fields.forEach((field, index) => {
    at = writeVarInt(buffer, at, lengths[index]!);
    if (field != null) at += typeof field === 'string' ? buffer.write(field, at) : field.copy(buffer, at);
    if (index === 1) at = writeVarInt(buffer, at, fields.length / 2 - 1);
  });

  // The length comes first but is known last. Written once to measure it, it is then put right before the body.
  const length = at - MOST_VARINT_BYTES;
  const start = MOST_VARINT_BYTES - writeVarInt(buffer, 0, length);
  writeVarInt(buffer, start, length);
  return buffer.subarray(start, at);
}

/** Zigzag, seven bits a byte. Returns the offset after it. */
function writeVarInt(buffer: Buffer, offset: number, value: number): number {
  let rest = ((value << 1) ^ (value >> 31)) >>> 0;
  for (; rest > 0x7f; rest >>>= 7) buffer[offset++] = rest | 0x80;
  buffer[offset] = rest;
  return offset + 1;
}
