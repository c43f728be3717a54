import { expect, test } from '@jest/globals';
import { KafkaEnvSchema } from '#kafka/env';

const faults = (env) => KafkaEnvSchema.safeParse(env).error?.issues.map(({ path }) => path[0]);

test('Kafka is off, and grants no role, unless the variables say so', () => {
  expect(KafkaEnvSchema.parse({})).toEqual({
    KAFKA_TOPIC_PREFIX: 'storylines',
    KAFKA_ROLES: [],
    KAFKA_PARTITIONS: 12,
    KAFKA_SESSION_TIMEOUT_MS: 15_000,
  });
});

test('lists may have spaces, and the mechanism may be spelt as Kafka spells it', () => {
  const env = {
    KAFKA_BROKERS: 'a:9092, b.example:9093,',
    KAFKA_ROLES: 'officer, clerk',
    KAFKA_SASL_MECHANISM: 'SCRAM-SHA-512',
    KAFKA_SASL_USERNAME: 'u',
    KAFKA_SASL_PASSWORD: 'p',
  };
  expect(KafkaEnvSchema.parse(env)).toMatchObject({
    KAFKA_BROKERS: ['a:9092', 'b.example:9093'],
    KAFKA_ROLES: ['officer', 'clerk'],
    KAFKA_SASL_MECHANISM: 'scram-sha-512',
  });
});

test('each mistake is named', () => {
  const env = { KAFKA_BROKERS: 'kafka://a:9092', KAFKA_TOPIC_PREFIX: 'a b', KAFKA_TLS_CA_FILE: 'no-such.pem' };
  expect(faults(env)).toEqual(['KAFKA_BROKERS', 'KAFKA_TOPIC_PREFIX', 'KAFKA_TLS_CA_FILE']);
  expect(faults({ KAFKA_SASL_USERNAME: 'u' })).toEqual(['KAFKA_SASL_MECHANISM', 'KAFKA_SASL_PASSWORD']);
});
