import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import kafkajs from 'kafkajs';
import { createPartitioner } from '../../libs/kafka/src/partitioner.js';

test("a key goes to the partition that kafkajs's Java-compatible partitioner picks", () => {
  const [ours, theirs] = [createPartitioner(), kafkajs.Partitioners.DefaultPartitioner()];
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.integer({ min: 1, max: 100 }), (key, length) => {
      const partitionMetadata = Array.from({ length }, (_, partitionId) => ({ partitionId, leader: 1 })) as any;
      const input = { topic: 't', partitionMetadata, message: { key, value: '' } };
      expect(ours(input)).toBe(theirs(input));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
