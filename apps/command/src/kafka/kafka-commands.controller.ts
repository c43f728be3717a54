import { Controller, Inject } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import { Answerer, type CommandRecord, COMMANDS_PATTERN, type Outgoing } from '#kafka';

@Controller()
export class KafkaCommandsController {
  constructor(@Inject(Answerer) private readonly answerer: Answerer) {}

  @EventPattern<string>(COMMANDS_PATTERN)
  answer(@Payload() records: CommandRecord[], @Ctx() signal: AbortSignal): Promise<Outgoing[]> {
    return this.answerer.answer(records, signal);
  }
}
