import { hash, randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type Accepted, isRefusal, type RefusalContext, type SendOptions } from '#api';
import { bytesOver, type CallerCommand, CommandSchema, type Limits, parse, Refusal, type RefusalCode } from '#engine';
import { authorize, type Caller } from '../caller.js';
import { rethrow } from '../faults.js';
import type { Judging } from '../workers/judging.js';
import type { CommandLoop, Outcome } from './command-loop.js';
import type { SessionLanes } from './session-lanes.js';

/** For metrics. */
export interface CommandReport {
  type: CallerCommand['type'] | 'invalid';
  status: 'accepted' | 'refused' | 'duplicate' | 'unavailable';
  code?: RefusalCode;
  joins: number;
  durationMs: number;
}

/** The same schema as generated code, which is several times as fast. */
const CompiledCommand = z.compile(CommandSchema);

const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

/** A UUID of version 8, the kind for one's own derivation. */
function derivedId(...parts: (string | undefined)[]): string {
  const hex = hash('sha256', JSON.stringify(parts));
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

function readCommand(input: unknown, { commandBytes }: Limits): CallerCommand {
  const command = parse(CompiledCommand, input);
  // Every other field is short by its schema.
  const mayBeLarge = 'data' in command || 'text' in command || command.reason !== undefined;
  const bytes = mayBeLarge ? bytesOver(JSON.stringify(command), commandBytes) : undefined;
  if (bytes) {
    throw new Refusal(
      'limit_exceeded',
      `The command is ${bytes} bytes, and the limit is ${commandBytes}. Keep documents elsewhere and link to them.`,
    );
  }
  if (command.type === 'StartSession') {
    const { storyline, subject, command_id } = command;
    command.session_id ??= command_id === undefined ? randomUUID() : derivedId(storyline, subject, command_id);
  }
  command.command_id ??= randomUUID();
  return command as CallerCommand;
}

/** Callers' commands, from any transport: checked, given their ids, and answered. */
export class Commands {
  constructor(
    private readonly limits: Limits,
    private readonly lanes: SessionLanes,
    private readonly loop: CommandLoop,
    private readonly judging: Judging | undefined,
    private readonly report: ((report: CommandReport) => void) | undefined,
  ) {}

  async send(input: unknown, caller: Caller, options: SendOptions | undefined): Promise<Accepted> {
    const began = performance.now();
    let command: CallerCommand | undefined;
    let outcome: Outcome;
    try {
      authorize(caller, 'send_commands');
      command = readCommand(input, this.limits);
      const traceparent =
        options?.traceparent && TRACEPARENT.test(options.traceparent) ? options.traceparent : undefined;
      const request = { command, caller, wantsView: !options?.minimal, traceparent };
      outcome = await this.lanes.run(command.session_id, (stream) => this.loop.answer(stream, request));
      if (command.type === 'SubmitInput' && !outcome.refusal && this.judging) {
        if (caller.redelivers) this.judging.judgeSoon(command.session_id);
        else outcome = await this.judging.withVerdict(command.session_id, outcome, request.wantsView);
      }
    } catch (error) {
      const code = isRefusal(error) ? error.code : undefined;
      const status = code ? 'refused' : 'unavailable';
      this.report?.({
        type: command?.type ?? 'invalid',
        status,
        code,
        joins: 0,
        durationMs: performance.now() - began,
      });
      return rethrow(error);
    }

    const { command_id, session_id, type } = command;
    const { events, refusal, duplicate, session } = outcome;
    this.report?.({
      type,
      status: duplicate ? 'duplicate' : refusal ? 'refused' : 'accepted',
      code: refusal?.code,
      joins: duplicate ? 0 : events.reduce((joins, event) => joins + Number(event.type === 'JoinFired'), 0),
      durationMs: performance.now() - began,
    });
    const answer: Accepted = { status: 'accepted', command_id, session_id, duplicate, events };
    if (session) answer.session = session;
    if (!refusal) return answer;
    const { status: _status, events: _events, ...context } = answer;
    throw new Refusal<RefusalContext>(refusal.code, refusal.detail, context);
  }
}
