// What kafkajs 2.2.4 lacks. Importing this file changes kafkajs for the whole process.
import { createRequire } from 'node:module';
import { decompress as decompressZstd } from 'fzstd';
import kafkajs from 'kafkajs';
import { decompressFrame as decompressLz4 } from 'lz4-napi';

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

const require = createRequire(import.meta.url);
const { CompressionCodecs, CompressionTypes } = kafkajs;

// Only gzip is built in, and one batch in another codec would stop its partition for good.
CompressionCodecs[CompressionTypes.Snappy] = require('kafkajs-snappy') as () => unknown;
CompressionCodecs[CompressionTypes.LZ4] = () => ({ decompress: decompressLz4 });
CompressionCodecs[CompressionTypes.ZSTD] = () => ({
  decompress: (bytes: Buffer) => Buffer.from(decompressZstd(bytes)),
});

// With nothing pending, every connection would set itself a 1 ms timer for ever. A request that has to wait sets it anew.
const queue = (require('kafkajs/src/network/requestQueue/index.js') as { prototype: RequestQueue }).prototype;
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) schedule.call(this);
};
