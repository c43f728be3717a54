// Every process checks these variables at start, so this file must not import a Kafka client.
import { accessSync, constants } from 'node:fs';
import { z } from 'zod';

const List = z.string().transform((text) => text.split(',').flatMap((item) => item.trim() || []));

const KafkaName = z.string().regex(/^[\w.-]{1,100}$/, 'must be 1 to 100 of the characters a-z A-Z 0-9 . _ -');

const Broker = z.string().regex(/^[\w.-]+:\d{1,5}$/, 'must be host:port with no scheme, such as localhost:9092');

const PemFile = z.string().refine((path) => {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}, 'must be the path of a file that this user can read');

const VariablesSchema = z.object({
  KAFKA_BROKERS: List.pipe(z.array(Broker).min(1, 'must name a broker, such as localhost:9092'))
    .optional()
    .describe('Brokers as host:port, separated by commas. Setting it turns Kafka on.'),
  KAFKA_TOPIC_PREFIX: KafkaName.default('storylines').describe('Topics are named PREFIX.commands and so on.'),
  KAFKA_GROUP_ID: KafkaName.optional().describe(
    "The command services' consumer group; by default the topic prefix. Projectors use GROUP.publisher.",
  ),
  KAFKA_ROLES: List.default([]).describe(
    'Roles, separated by commas, that every command from Kafka has for `roles` and `protected_data`.',
  ),
  KAFKA_PARTITIONS: z.coerce.number().int().min(1).default(12).describe('Partitions of a topic that is created.'),
  KAFKA_REPLICATION_FACTOR: z.coerce
    .number()
    .int()
    .min(1)
    .optional()
    .describe("Replicas of a topic that is created; by default the broker's setting."),
  KAFKA_SESSION_TIMEOUT_MS: z.coerce
    .number()
    .int()
    .min(3_000)
    .default(15_000)
    .describe('How long a dead process keeps its partitions.'),
  KAFKA_TLS: z
    .stringbool()
    .optional()
    .describe('Connect with TLS. On by default when a TLS file or a SASL mechanism is set.'),
  KAFKA_TLS_CA_FILE: PemFile.optional().describe("PEM certificates to trust in place of Node's own."),
  KAFKA_TLS_CERT_FILE: PemFile.optional().describe('The PEM client certificate, for mutual TLS.'),
  KAFKA_TLS_KEY_FILE: PemFile.optional().describe("The client certificate's PEM private key."),
  KAFKA_SASL_MECHANISM: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512']))
    .optional()
    .describe('plain, scram-sha-256 or scram-sha-512.'),
  KAFKA_SASL_USERNAME: z.string().optional().describe('The SASL user.'),
  KAFKA_SASL_PASSWORD: z.string().optional().describe("The SASL user's password."),
});

export type KafkaEnv = z.output<typeof VariablesSchema>;

const SET_TOGETHER: (keyof KafkaEnv)[][] = [
  ['KAFKA_SASL_MECHANISM', 'KAFKA_SASL_USERNAME', 'KAFKA_SASL_PASSWORD'],
  ['KAFKA_TLS_CERT_FILE', 'KAFKA_TLS_KEY_FILE'],
];

export const KafkaEnvSchema = VariablesSchema.superRefine((env, context) => {
  for (const names of SET_TOGETHER) {
    const given = names.find((name) => env[name] !== undefined);
    for (const name of names) {
      if (given && env[name] === undefined) {
        context.addIssue({ code: 'custom', path: [name], message: `must be set, since ${given} is` });
      }
    }
  }
});
