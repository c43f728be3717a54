import { Inject, Module, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { Counter, Gauge } from 'prom-client';
import { Publisher } from '#kafka';
import { sessionEvents } from '#runtime';
import { Service } from '#service';

/** Publishes the log to the events topic. It has no readiness check: a Kafka outage must not take queries away. */
@Module({})
export class KafkaEventsModule implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly publisher: Publisher;

  constructor(@Inject(Service) { config, log, runtime, metrics }: Service) {
    const registers = [metrics.registry];
    const published = new Counter({
      name: 'storylines_kafka_events_published_total',
      help: 'Events that this process wrote to Kafka.',
      registers,
    });
    const onPublished = (events: number): void => published.inc(events);
    const publisher = new Publisher(config, { store: runtime.store, sessionEvents, log, onPublished });
    new Gauge({
      name: 'storylines_kafka_publisher_up',
      help: '1 while this process publishes events or stands by to, and 0 while it cannot.',
      registers,
      collect(): void {
        this.set(Number(publisher.up));
      },
    });
    this.publisher = publisher;
  }

  onApplicationBootstrap(): void {
    this.publisher.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.publisher.close();
  }
}
