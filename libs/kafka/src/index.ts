export { Answerer } from './answerer.js';
export { BatchingKafkaServer, COMMANDS_PATTERN } from './batching-server.js';
export { consumerLag } from './consumer-lag.js';
export type { CommandRecord } from './incoming.js';
export { Publisher } from './publisher.js';
export type { Outgoing } from './sender.js';
export { topicsOf } from './topics.js';
export { DeadLetterHeadersSchema, ResultSchema } from './messages.js';
