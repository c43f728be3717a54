import { type DynamicModule, Inject, Module, type OnApplicationBootstrap } from '@nestjs/common';
import { Service } from '#service';
import { AuthoringController } from './authoring.controller.js';
import { CommandsRoute } from './commands.route.js';
import { KeysController } from './keys.controller.js';
import { McpModule } from './mcp/mcp.module.js';

/** The command service: all that appends to the event store, timers and the judge included. */
@Module({ controllers: [AuthoringController, KeysController], providers: [CommandsRoute] })
export class CommandModule implements OnApplicationBootstrap {
  static async register({ config }: Service): Promise<DynamicModule> {
    const kafka = config.KAFKA_BROKERS ? [(await import('./kafka/kafka-commands.module.js')).KafkaCommandsModule] : [];
    return { module: CommandModule, imports: [McpModule, ...kafka] };
  }

  constructor(@Inject(Service) private readonly service: Service) {}

  onApplicationBootstrap(): void {
    this.service.runtime.startWorkers();
  }
}
