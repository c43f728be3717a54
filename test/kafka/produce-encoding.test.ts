import { createRequire } from 'node:module';
import { expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import '../../libs/kafka/src/produce-encoding.js';

const require = createRequire(import.meta.url);
const api = require('kafkajs/src/protocol/requests/produce/index.js');
const kafkajsRequest = require('kafkajs/src/protocol/requests/produce/v7/request.js');

const text = fc.tuple(fc.string({ unit: 'binary' }), fc.constantFrom(1, 20, 2_000)).map(([part, n]) => part.repeat(n));
const bytes = fc.oneof(
  text,
  text.map((each) => Buffer.from(each)),
);
const field = fc.option(bytes);
const headers = fc.dictionary(fc.string(), fc.oneof(bytes, fc.array(bytes, { maxLength: 3 })), { maxKeys: 3 });
const message = fc.record({ key: field, value: field, headers }, { requiredKeys: ['value'] });
const few = (item) => fc.array(item, { minLength: 1, maxLength: 2 });
const messages = fc
  .tuple(few(message), fc.nat(70))
  .map(([some, more]) => [...Array(more).fill({ value: '' }), ...some]);
const topics = few(fc.record({ topic: fc.string(), partitions: few(fc.record({ partition: fc.nat(), messages })) }));

test('a produce request has the very bytes that kafkajs would write', async () => {
  jest.spyOn(Date, 'now').mockReturnValue(1_800_000_000_000);
  const sameBytes = async (topicData) => {
    const produce = { acks: -1, timeout: 30_000, topicData };
    const [ours, theirs] = [api.protocol({ version: 7 })(produce).request, kafkajsRequest(produce)];
    expect(String(ours.encode)).toContain('encodeRequest');
    expect((await ours.encode()).buffer.equals((await theirs.encode()).buffer)).toBe(true);
  };
  await fc.assert(fc.asyncProperty(topics, sameBytes), { seed: 1, numRuns: 100 });
});
