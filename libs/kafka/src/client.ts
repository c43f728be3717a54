import { readFileSync } from 'node:fs';
import { connect, isIP } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import kafkajs, { type ISocketFactory, type Kafka, type SASLOptions } from 'kafkajs';
import type { KafkaEnv } from './env.js';
import './kafkajs-repairs.js';
import './produce-encoding.js';

const KEEP_ALIVE_MS = 60_000;

/** The default factory leaves Nagle's algorithm on, which can hold a request back for 40 ms. */
const socketFactory: ISocketFactory = ({ host, port, ssl, onConnect }) => {
  const socket = ssl
    ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...ssl }, onConnect)
    : connect({ host, port }, onConnect);
  return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
};

/** A client that gives up soon and logs nothing: its users report each fault and start over with new connections. */
export function createClient(env: KafkaEnv): Kafka {
  return new kafkajs.Kafka({
    clientId: 'storylines',
    brokers: env.KAFKA_BROKERS ?? [],
    ssl: tlsOptions(env),
    sasl: saslOptions(env),
    socketFactory,
    connectionTimeout: 5_000,
    retry: { retries: 2, initialRetryTime: 100, maxRetryTime: 1_000, multiplier: 2 },
    logLevel: kafkajs.logLevel.NOTHING,
  });
}

function tlsOptions(env: KafkaEnv): ConnectionOptions | undefined {
  const wanted = env.KAFKA_TLS ?? env.KAFKA_TLS_CA_FILE ?? env.KAFKA_TLS_CERT_FILE ?? env.KAFKA_SASL_MECHANISM;
  if (!wanted) return undefined;
  const [ca, cert, key] = [env.KAFKA_TLS_CA_FILE, env.KAFKA_TLS_CERT_FILE, env.KAFKA_TLS_KEY_FILE].map(
    (path) => path && readFileSync(path),
  );
  return { ca, cert, key };
}

function saslOptions(env: KafkaEnv): SASLOptions | undefined {
  const { KAFKA_SASL_MECHANISM: mechanism, KAFKA_SASL_USERNAME: username, KAFKA_SASL_PASSWORD: password } = env;
  return mechanism && ({ mechanism, username, password } as SASLOptions);
}
