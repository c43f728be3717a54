export interface Limits {
  /** A storyline, as JSON. */
  storylineBytes: number;
  /** All that one command appends. Kafka and older EventStoreDB servers stop at 1 MB. */
  appendBytes: number;
  nodes: number;
  /** Branches in one open fork. */
  forkBranches: number;
  forkDepth: number;
  commandBytes: number;
  /** Events from one command. This is what stops rules that loop. */
  commandEvents: number;
  /** Steps of expression evaluation and data copying in one command. */
  commandSteps: number;
  dataBytes: number;
  dataDepth: number;
  /** Events in a session. Cancelling stays possible beyond it. */
  sessionEvents: number;
  /** `CommandRefused` events in a session. Later refusals are answered but not stored. */
  storedRefusals: number;
  /** Messages in one session that wait for the judge. */
  pendingInputs: number;
}

export const DEFAULT_LIMITS: Readonly<Limits> = {
  storylineBytes: 900_000,
  appendBytes: 900_000,
  nodes: 5_000,
  forkBranches: 1_000,
  forkDepth: 32,
  commandBytes: 256_000,
  commandEvents: 5_000,
  commandSteps: 5_000_000,
  dataBytes: 1_000_000,
  dataDepth: 32,
  sessionEvents: 100_000,
  storedRefusals: 1_000,
  pendingInputs: 100,
};
