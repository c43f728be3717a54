import { Kafka, logLevel, Partitioners } from 'kafkajs';

const prefix = process.env.KAFKA_TOPIC_PREFIX ?? 'storylines';

const kafka = new Kafka({
  brokers: (process.env.KAFKA_BROKERS ?? 'localhost:9092').split(','),
  logLevel: logLevel.NOTHING,
});

/** Returns a function that sends commands. The session's id is the key, which keeps a session's commands in order. */
export async function connectSender() {
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  const send = (...commands) =>
    producer.send({
      topic: `${prefix}.commands`,
      messages: commands.map((command) => ({ key: command.session_id, value: JSON.stringify(command) })),
    });
  return { send, close: () => producer.disconnect() };
}

/** Calls `handle` with each event. One that throws, or that a crash interrupts, is delivered again. */
export async function onEvent(group, handle) {
  const consumer = kafka.consumer({ groupId: `${prefix}.${group}`, maxWaitTimeInMs: 500 });
  await consumer.connect();
  await consumer.subscribe({ topic: `${prefix}.events`, fromBeginning: true });
  await consumer.run({ eachMessage: ({ message }) => handle(JSON.parse(message.value)) });
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => consumer.disconnect().then(() => process.exit()));
}
