import {
  type Circumstances,
  CommandSchema,
  compile,
  DEFAULT_LIMITS,
  type EngineEvent,
  execute,
  GraphSchema,
  newSession,
  parse,
  view,
} from '#engine';

export const START_TIME = Date.parse('2030-01-15T09:00:00Z');

/** One session on the bare engine, with a clock that the test moves. */
export class EngineSession {
  readonly graph;
  readonly session = newSession('s1');
  readonly history: { event: EngineEvent; at: number }[] = [];
  now = START_TIME;

  constructor(
    graph: unknown,
    private readonly defaults: Partial<Circumstances> = {},
  ) {
    this.graph = compile(parse(GraphSchema, graph));
  }

  /** A caller's command, less its ids. */
  send(command: any, given: Partial<Circumstances> = {}) {
    const storyline = command.type === 'StartSession' ? { storyline: 'test' } : {};
    const parsed = parse(CommandSchema, { session_id: 's1', command_id: 'c', ...storyline, ...command });
    return this.execute(parsed, given);
  }

  /** Any command, internal ones too, as it is. */
  execute(command: any, given: Partial<Circumstances> = {}) {
    const { events, refusal } = execute(this.graph, this.session, command, {
      at: this.now,
      roles: [],
      limits: DEFAULT_LIMITS,
      hasJudge: true,
      start: { version: 1, graph_hash: 'hash', agent_name: 'Test' },
      ...this.defaults,
      ...given,
    });
    for (const event of events) this.history.push({ event, at: this.now });
    return { events, code: refusal?.code, detail: refusal?.detail };
  }

  view() {
    return view(this.graph, this.session, this.now);
  }
}
