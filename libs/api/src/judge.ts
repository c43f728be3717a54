import type { Candidate, Verdict } from '#engine';

export interface Message {
  /** The seq of its InputReceived. */
  seq: number;
  at: string;
  text: string;
}

export interface Hearing {
  /** The message to judge. */
  message: Message;
  /** The session's latest earlier messages, oldest first. Each candidate says which of them count for it. */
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
