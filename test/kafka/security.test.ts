import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import kafkajs from 'kafkajs';
import { type KafkaServer, startKafka } from '../../tools/services/kafka.js';
import { programPath } from '../../tools/services/programs.js';
import { freePort } from '../../tools/services/server.js';
import { until } from '../support/until.js';
import { readiness, type Stack, startStack } from './stack.js';
import { start } from './visa.js';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
const PASSWORD = 'a-password-for-tests';
const folder = mkdtempSync(join(tmpdir(), 'storylines-tls-'));
const [cert, key, keystore] = ['cert.pem', 'key.pem', 'keystore.pem'].map((name) => join(folder, name));

let broker: KafkaServer;
let stack: Stack;
const listeners = { sasl: '', mutual: '' };

const signIn = (user, mechanism = 'plain') => ({
  KAFKA_BROKERS: listeners.sasl,
  KAFKA_TLS_CA_FILE: cert,
  KAFKA_SASL_MECHANISM: mechanism,
  KAFKA_SASL_USERNAME: user,
  KAFKA_SASL_PASSWORD: PASSWORD,
});

beforeAll(async () => {
  const subject = ['-subj', '/CN=root', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '1', '-keyout', key, '-out', cert];
  execFileSync(programPath('openssl'), [...request, ...subject], { stdio: 'pipe' });
  writeFileSync(keystore, `${readFileSync(key)}${readFileSync(cert)}`);
  listeners.sasl = `127.0.0.1:${await freePort()}`;
  listeners.mutual = `127.0.0.1:${await freePort()}`;
  const users = ['root', 'command', 'projector'].map((user) => `user_${user}="${PASSWORD}"`).join(' ');
  const scram = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';
  broker = await startKafka({
    listeners: [`SASL_SSL://${listeners.sasl}`, `SSL://${listeners.mutual}`],
    formatArgs: [256, 512].flatMap((bits) => ['--add-scram', `SCRAM-SHA-${bits}=[name=root,password=${PASSWORD}]`]),
    settings: {
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': keystore,
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': cert,
      'ssl.client.auth': 'required',
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
      'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required ${users};`,
      'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': scram,
      'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': scram,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS;User:root;User:CN=root',
    },
  });
  stack = await startStack({ brokers: broker.brokers, idle: true });
}, 180_000);

afterEach(() => Promise.all([...stack.consumers, ...stack.publishers].map((part) => part.stop())));

afterAll(async () => {
  await stack?.close();
  await broker?.remove();
  rmSync(folder, { recursive: true });
});

async function expectToWork(id, consumer, publisher = consumer) {
  await Promise.all([stack.startConsumer(consumer), stack.startPublisher(publisher)]);
  expect(await stack.topics.ask(start(id))).toMatchObject({ status: 'accepted' });
  expect(await until(() => stack.topics.events.find(({ key }) => key === id))).toMatchObject({ seq: 1 });
}

test.each(['plain', 'scram-sha-256', 'scram-sha-512'])('SASL %s over TLS', (mechanism) =>
  expectToWork(mechanism, signIn('root', mechanism)),
);

test('mutual TLS', () =>
  expectToWork('mutual', {
    KAFKA_BROKERS: listeners.mutual,
    KAFKA_TLS_CA_FILE: cert,
    KAFKA_TLS_CERT_FILE: cert,
    KAFKA_TLS_KEY_FILE: key,
  }));

test.each([
  ['a wrong password', { KAFKA_SASL_PASSWORD: 'a-wrong-password' }, /authentication failed/i],
  ['a certificate that is not trusted', { KAFKA_TLS_CA_FILE: undefined }, /self-signed certificate/],
  [
    'a user who may not create topics',
    { KAFKA_SASL_USERNAME: 'command', KAFKA_TOPIC_PREFIX: 'x' },
    /Cannot create x\.commands/,
  ],
])('%s fails readiness, and the log says why', async (_, mistake, cause) => {
  const consumer = await stack.openConsumer({ ...signIn('root'), ...mistake });
  await until(() => cause.test(consumer.output()));
  expect(await readiness(consumer)).toMatchObject({ ready: false, checks: { kafka: 'not connected' } });
  expect(consumer.output()).not.toMatch(/a-password|a-wrong-password/);
});

test('the ACLs in docs/kafka.md are enough', async () => {
  const { names, env, withAdmin } = stack.topics;
  const acl = [
    ['command', 'READ', 'TOPIC', names.commands],
    ['command', 'READ', 'GROUP', env.KAFKA_TOPIC_PREFIX],
    ['command', 'WRITE', 'TOPIC', names.results],
    ['command', 'WRITE', 'TOPIC', names.deadLetters],
    ['command', 'WRITE', 'TOPIC', names.replies],
    ['projector', 'WRITE', 'TOPIC', names.events],
    ['projector', 'READ', 'GROUP', `${env.KAFKA_TOPIC_PREFIX}.publisher`],
  ].map(([user, operation, type, resourceName]) => ({
    principal: `User:${user}`,
    host: '*',
    operation: AclOperationTypes[operation],
    permissionType: AclPermissionTypes.ALLOW,
    resourceType: AclResourceTypes[type],
    resourcePatternType: ResourcePatternTypes.LITERAL,
    resourceName,
  }));
  await withAdmin((admin) => admin.createAcls({ acl }));
  await expectToWork('least', signIn('command'), signIn('projector'));
});
