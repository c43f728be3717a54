import { setTimeout as sleep } from 'node:timers/promises';
import {
  Inject,
  type INestMicroservice,
  Module,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Counter, Gauge } from 'prom-client';
import { Answerer, BatchingKafkaServer, consumerLag, topicsOf } from '#kafka';
import { Service } from '#service';
import { KafkaCommandsController } from './kafka-commands.controller.js';

/** A broker that hangs must not keep the other metrics from a scrape. */
const LAG_TIMEOUT_MS = 2_000;

@Module({ controllers: [KafkaCommandsController] })
class KafkaMicroserviceModule {}

/** Runs the commands topic as a Nest microservice beside the HTTP app. */
@Module({})
export class KafkaCommandsModule implements OnApplicationBootstrap, OnApplicationShutdown {
  private microservice: INestMicroservice | undefined;

  constructor(@Inject(Service) private readonly service: Service) {}

  async onApplicationBootstrap(): Promise<void> {
    const { config, log, checks } = this.service;
    const answerer = this.createAnswerer();
    const strategy = new BatchingKafkaServer(config, log);
    // Anyone may read these, so the cause is left to the log.
    checks.set('kafka', () => (strategy.connected ? undefined : 'not connected'));
    checks.set('kafka_commands', () => (answerer.waiting ? 'waiting for the store' : undefined));
    this.measureLag();

    const root = { module: KafkaMicroserviceModule, providers: [{ provide: Answerer, useValue: answerer }] };
    this.microservice = await NestFactory.createMicroservice(root, { strategy, logger: false, abortOnError: false });
    await this.microservice.listen();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.microservice?.close();
  }

  private createAnswerer(): Answerer {
    const { config, log, runtime, metrics } = this.service;
    const deadLetters = new Counter({
      name: 'storylines_kafka_dead_letters_total',
      help: 'Records sent to the dead-letter topic.',
      labelNames: ['reason'],
      registers: [metrics.registry],
    });
    return new Answerer({
      commands: runtime.as({ roles: config.KAFKA_ROLES, unrestricted: true, redelivers: true }),
      topics: topicsOf(config.KAFKA_TOPIC_PREFIX),
      commandBytes: config.limits.commandBytes,
      log,
      onDeadLetter: (reason) => deadLetters.inc({ reason }),
    });
  }

  private measureLag(): void {
    const { config, metrics } = this.service;
    new Gauge({
      name: 'storylines_kafka_consumer_lag',
      help: 'Command records that the whole consumer group has yet to answer. NaN if the broker does not say.',
      registers: [metrics.registry],
      async collect(): Promise<void> {
        this.set(
          await Promise.race([consumerLag(config).catch(() => NaN), sleep(LAG_TIMEOUT_MS, NaN, { ref: false })]),
        );
      },
    });
  }
}
