import type { Candidate, Verdict } from '#engine';

export interface Message {
  /** The seq of its InputReceived. */
  seq: number;
  at: string;
  text: string;
  /** If it was sent for one branch, it is evidence only there and in the branches inside that one. */
  branch?: string;
}

export interface Hearing {
  /** The message to judge. */
  message: Message;
  /** The session's latest earlier messages, oldest first. One counts for a candidate if it is after its `evidence_after`. */
  earlier: Message[];
  candidates: Candidate[];
}

/** Decides which `ai` exits a person's message meets. */
export interface Judge {
  /** The longest that `judge` can take, retries included. After that, another process may take a message over. */
  readonly deadlineMs: number;
  /** A model's failure is a failed verdict. It rejects only when `signal` aborts. */
  judge(hearing: Hearing, signal: AbortSignal): Promise<Verdict>;
}
