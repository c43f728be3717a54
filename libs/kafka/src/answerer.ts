import { type Accepted, type Commands, isRefusal, type Refused, refused, Unavailable } from '#api';
import { type CommandInput, CommandSchema, Id } from '#engine';
import { UnreadableStore } from '#event-store';
import type { Log } from '#runtime';
import {
  type CommandRecord,
  type DeadLetterReason,
  derivedCommandId,
  header,
  type Reading,
  readRecord,
  sessionIdOf,
} from './incoming.js';
import { deadLetter, replyError, replyMessage, resultMessage } from './messages.js';
import { backOff } from './retry.js';
import type { Outgoing } from './sender.js';
import type { Topics } from './topics.js';

/** An error that is neither a refusal nor an outage gets this many tries. Then its partition moves on. */
const TRIES_AFTER_A_BUG = 3;
const FAILED = "The service failed on this command. Its log has the error, under this record's partition and offset.";

interface AnswererOptions {
  commands: Commands;
  topics: Topics;
  commandBytes: number;
  log: Log;
  onDeadLetter: (reason: DeadLetterReason) => void;
}

interface Job extends Reading {
  record: CommandRecord;
  sessionId: string | undefined;
}

/** Turns command records into their results, replies and dead letters. */
export class Answerer {
  private readonly stalled = new Set<Job>();

  constructor(private readonly options: AnswererOptions) {}

  /** Some command waits for the store to come back. */
  get waiting(): boolean {
    return this.stalled.size > 0;
  }

  /**
   * Sessions run side by side. Within one, a command starts only when the one before it has its answer,
   * so none overtakes a command that is being tried again. Once `signal` aborts, the answers are incomplete.
   */
  async answer(records: CommandRecord[], signal: AbortSignal): Promise<Outgoing[]> {
    const sessions = new Map<string | Job, Job[]>();
    for (const record of records) {
      const reading = readRecord(record, this.options.commandBytes);
      const job = { record, sessionId: sessionIdOf(reading), command: reading.command, fault: reading.fault };
      const jobs = sessions.get(job.sessionId ?? job);
      if (jobs) jobs.push(job);
      else sessions.set(job.sessionId ?? job, [job]);
    }
    const messages: Outgoing[] = [];
    await Promise.all(
      Array.from(sessions.values(), async (jobs) => {
        for (const job of jobs) messages.push(...(await this.settle(job, signal)));
      }),
    );
    return messages;
  }

  private async settle(job: Job, signal: AbortSignal): Promise<Outgoing[]> {
    const { record, command, fault } = job;
    if (fault) return this.reject(job, fault.reason, refused(fault.refusal));
    const options = { minimal: true, traceparent: header(record, 'traceparent')?.toString() };
    try {
      for (let failures = 0, bugs = 0; !signal.aborted; await backOff(++failures, signal)) {
        try {
          return this.results(record, await this.options.commands.send(command as CommandInput, options));
        } catch (error) {
          if (isRefusal(error)) return this.refuse(job, refused(error));
          // A store that this release cannot read waits for a repair or an upgrade, with no command lost meanwhile.
          if (error instanceof Unavailable || error instanceof UnreadableStore) this.wait(job, error);
          else if (++bugs === TRIES_AFTER_A_BUG) return this.giveUp(record, error);
        }
      }
      return [];
    } finally {
      this.stalled.delete(job);
    }
  }

  private refuse(job: Job, result: Refused): Outgoing[] {
    return result.code === 'invalid_request' && !CommandSchema.safeParse(job.command).success
      ? this.reject(job, 'not_a_command', result)
      : this.results(job.record, withIds(job, result));
  }

  /** A record that is no command still gets a result if anyone could be waiting for one. */
  private reject(job: Job, reason: DeadLetterReason, result: Refused): Outgoing[] {
    const { record, sessionId } = job;
    const named = withIds(job, result);
    const answers = this.results(record, named);
    const awaited = sessionId !== undefined || named.command_id !== derivedCommandId(record) || answers.length > 1;
    return [this.bury(record, reason, result.detail), ...(awaited ? answers : [])];
  }

  private wait(job: Job, error: Unavailable | UnreadableStore): void {
    // Overload only slows the partition down: the service is at work, and stays ready.
    if ('code' in error && error.code === 'overloaded') return;
    if (!this.waiting) this.options.log.warn({ fault: error.message }, 'Kafka commands wait for the store');
    this.stalled.add(job);
  }

  private giveUp(record: CommandRecord, error: unknown): Outgoing[] {
    const { log, topics } = this.options;
    log.error({ err: error, partition: record.partition, offset: record.message.offset }, 'A Kafka command failed');
    const reply = replyMessage(topics, record, replyError(FAILED));
    return [this.bury(record, 'failed', FAILED), ...(reply ? [reply] : [])];
  }

  private bury(record: CommandRecord, reason: DeadLetterReason, detail: string): Outgoing {
    this.options.onDeadLetter(reason);
    return deadLetter(this.options.topics, record, reason, detail);
  }

  private results(record: CommandRecord, result: Accepted | Refused): Outgoing[] {
    const message = resultMessage(this.options.topics, record, result);
    const reply = replyMessage(this.options.topics, record, message);
    return reply ? [message, reply] : [message];
  }
}

function withIds({ record, command, sessionId }: Job, result: Refused): Refused {
  return {
    ...result,
    command_id: result.command_id ?? Id.safeParse(command.command_id).data ?? derivedCommandId(record),
    session_id: result.session_id ?? sessionId,
    session: undefined,
  };
}
