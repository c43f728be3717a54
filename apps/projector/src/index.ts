import { type DynamicModule, Inject, Module, type OnApplicationBootstrap } from '@nestjs/common';
import { Service } from '#service';
import { AuditController } from './audit.controller.js';
import { ConsoleModule } from './console/console.module.js';
import { SessionsController } from './sessions.controller.js';
import { StatusController } from './status.controller.js';
import { StreamController } from './stream.controller.js';

/** The projector: it follows the log into the read model, and answers queries and audits. */
@Module({ controllers: [SessionsController, StreamController, AuditController, StatusController] })
export class ProjectorModule implements OnApplicationBootstrap {
  static async register({ config }: Service): Promise<DynamicModule> {
    const kafka = config.KAFKA_BROKERS ? [(await import('./kafka/kafka-events.module.js')).KafkaEventsModule] : [];
    return { module: ProjectorModule, imports: [ConsoleModule, ...kafka] };
  }

  constructor(@Inject(Service) private readonly service: Service) {}

  onApplicationBootstrap(): void {
    const { runtime, checks } = this.service;
    runtime.startProjector();
    checks.set('projector', async () => ((await runtime.health()).projector ? undefined : 'failing'));
  }
}
