import assert from 'node:assert/strict';
import { isRefusal } from '#api';
import type { View } from '#engine';
import { OFFICER, type Random, randomCommand, randomGraph, randomStartData } from '../support/random-storyline.js';
import type { AnswerChecker } from './answers.js';
import { type Cluster, OPERATOR } from './cluster.js';
import type { History } from './history.js';

const STORYLINES = ['a', 'b', 'c'];
const SUBJECTS = 40;
const KEPT_VIEWS = 6;
const MOST_COMMANDS = 50;

/** A session as its callers know it. */
interface Conversation {
  id: string;
  subject: string;
  views: View[];
  sent: object[];
}

const unlessRefused = (error: unknown) => (isRefusal(error) ? undefined : Promise.reject(error));

/** All that callers, authors and operators do. Each method starts one piece of work and does not wait for it. */
export class Workload {
  commands = 0;
  private conversations = 0;
  private readonly open: Conversation[];

  constructor(
    private readonly random: Random,
    private readonly cluster: Cluster,
    private readonly history: History,
    private readonly checker: AnswerChecker,
    sessionsAtOnce: number,
  ) {
    this.open = Array.from({ length: sessionsAtOnce }, () => this.converse());
  }

  /** A new command. Now and then it is sent twice at once, or takes the id of another. */
  command(): void {
    const { random } = this;
    const index = random.below(this.open.length);
    const { views, sent } = this.open[index];
    const isOver = (views.at(-1)?.status ?? 'active') !== 'active' || sent.length > MOST_COMMANDS;
    if (isOver && random.chance(70)) this.open[index] = this.converse();
    const conversation = this.open[index];
    const number = ++this.commands;
    const reused: any = random.chance(2) ? random.pick(conversation.sent) : undefined;
    const ids = { session_id: conversation.id, command_id: reused?.command_id ?? `c${number}` };
    const command = { ...this.choose(conversation), ...ids, reason: `reason ${number}` };
    conversation.sent.push(command);
    do this.send(conversation, command, random.chance(30));
    while (random.chance(10));
  }

  /** As Kafka does after a rebalance: a run of earlier commands again, without waiting for their answers. */
  redeliver(): void {
    const conversation = this.random.pick(this.open);
    const from = this.random.below(conversation.sent.length);
    for (const command of conversation.sent.slice(from, from + 4)) this.send(conversation, command, true);
  }

  read(): void {
    const conversation = this.random.pick(this.open);
    this.cluster.run(async ({ runtime }) => {
      const { seq } = this.history.session(conversation.id);
      const view = await runtime.as(OPERATOR).getSession(conversation.id).catch(unlessRefused);
      assert((view?.seq ?? 0) >= seq, `the view of ${conversation.id} is older than a durable command`);
      if (view) this.learn(conversation, view);
    });
  }

  verify(): void {
    const { id } = this.random.pick(this.open);
    this.cluster.run(async ({ runtime }) => {
      const verification = await runtime.as(OPERATOR).verify(id).catch(unlessRefused);
      assert(verification?.ok !== false, `verify failed: ${JSON.stringify(verification)}`);
    });
  }

  /** A new version, or back to an older one. */
  publish(key = this.random.pick(STORYLINES)): void {
    const { random } = this;
    const older = random.chance(30) ? random.pick(this.history.published.get(key) ?? []) : undefined;
    const storyline = { agent_name: 'Sim', key, name: key, graph: randomGraph(random, { rich: random.chance(85) }) };
    this.cluster.run(async ({ runtime }) => {
      const author = runtime.as(OPERATOR);
      await author.publish(key, { version: older ?? (await author.createStoryline(storyline)).version });
    });
  }

  publishAll(): void {
    for (const key of STORYLINES) this.publish(key);
  }

  erase(): void {
    const { id, subject } = this.random.pick(this.open);
    const request = this.random.chance(70) ? { session_id: id } : { subject };
    this.cluster.run(async ({ runtime, readModel }) => {
      const erasure = await runtime.as(OPERATOR).erase(request).catch(unlessRefused);
      for (const erased of erasure?.erased ?? []) {
        const left = [await this.history.read(`session-${erased}`, 0, 2), await readModel.rows('live', [erased])];
        assert(!/person-|reason \d/.test(JSON.stringify(left)), `erasing ${erased} left its content behind`);
      }
    });
  }

  private converse(): Conversation {
    return { id: `s${++this.conversations}`, subject: `person-${this.random.below(SUBJECTS)}`, views: [], sent: [] };
  }

  private choose({ views, subject }: Conversation): object {
    const { random } = this;
    const view = views.at(-1);
    if (view ? random.chance(1) : random.chance(85)) {
      const data = random.chance(95) ? randomStartData(random) : {};
      return { type: 'StartSession', storyline: random.pick(STORYLINES), subject, data };
    }
    if (!view || random.chance(6)) return { type: 'SubmitInput', text: 'Here it is.' };
    return randomCommand(random, view, views);
  }

  private send(conversation: Conversation, command: object, redelivers: boolean): void {
    const caller = { ...OPERATOR, roles: this.random.chance(50) ? [OFFICER] : [], redelivers };
    this.cluster.run(async ({ runtime }) => {
      const { session } = await this.checker.send(runtime, caller, command);
      if (session) this.learn(conversation, session);
    });
  }

  private learn({ views }: Conversation, view: View): void {
    if (view.seq > (views.at(-1)?.seq ?? 0) && views.push(view) > KEPT_VIEWS) views.shift();
  }
}
