import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI, { APIConnectionError, APIError } from 'openai';
import { z } from 'zod';
import { ModelFailure } from './failure.js';
import type { Prompt } from './prompt.js';

interface Endpoint {
  model: string;
  url: string;
  apiKey?: string;
  timeoutMs: number;
  retries: number;
  /** An endpoint that asks for a longer pause gets no further attempt. */
  longestPauseMs: number;
}

const FIRST_PAUSE_MS = 250;
const MOST_ANSWER_TOKENS = 4096;

const CompletionSchema = z.object({
  choices: z.tuple(
    [z.object({ message: z.object({ content: z.string().nullish() }), finish_reason: z.unknown().optional() })],
    z.unknown(),
  ),
});

const CURES: Record<number, string> = {
  400: ' Check that JUDGE_MODEL has structured output (response_format json_schema), and a large enough context.',
  401: ' Check JUDGE_API_KEY.',
  403: ' Check JUDGE_API_KEY.',
  404: ' Check JUDGE_MODEL, and that JUDGE_URL is the base URL, which usually ends in /v1.',
};

function textOf(completion: unknown): string {
  const [{ message, finish_reason }] = CompletionSchema.parse(completion).choices;
  if (finish_reason === 'length') {
    throw new ModelFailure(
      `The model's answer was cut off, by its context or at ${MOST_ANSWER_TOKENS} tokens. Give it a larger context, or have it think less.`,
    );
  }
  if (!message.content) throw new ModelFailure('The model declined to answer.');
  return message.content;
}

function failureOf(error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  // A connection that is lost in the middle of the body surfaces as fetch's own TypeError.
  if (error instanceof APIConnectionError || (error as Error).name === 'TypeError') {
    return new ModelFailure('The connection to the model failed. Check JUDGE_URL.', 0);
  }
  if (!(error instanceof APIError)) return new ModelFailure("The endpoint's answer is not a chat completion.");
  const { status, headers } = error as APIError<number, Headers>;
  const isPassing = status === 408 || status === 429 || status >= 500;
  const retryAfterMs = isPassing ? Number(headers.get('retry-after')) * 1000 || 0 : undefined;
  return new ModelFailure(`The model's endpoint answered HTTP ${status}.${CURES[status] ?? ''}`, retryAfterMs);
}

export class Model {
  private readonly client: OpenAI;
  private temperature: number | undefined = 0;

  constructor(private readonly endpoint: Endpoint) {
    const { url, apiKey, timeoutMs } = endpoint;
    const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    this.client = new OpenAI({
      baseURL: url,
      apiKey: 'unused',
      // The SDK builds headers from OPENAI_* variables that are meant for another host, and a redirect would
      // take the person's message to a host that the operator never named.
      fetch: (target, request) => fetch(target, { ...request, headers, redirect: 'manual' }),
      // The SDK's own pauses have no bound and cannot be aborted.
      maxRetries: 0,
      timeout: 2 * timeoutMs,
      logLevel: 'off',
    });
  }

  /** The text of the model's answer. It throws ModelFailure, unless `signal` aborts. */
  async ask(prompt: Prompt, signal: AbortSignal): Promise<string> {
    const { retries, longestPauseMs } = this.endpoint;
    for (let attempt = 0; ; attempt++) {
      const answer = await this.attempt(prompt, signal);
      if (typeof answer === 'string') return answer;
      const { retryAfterMs = Infinity } = answer;
      if (attempt === retries || retryAfterMs > longestPauseMs) throw answer;
      const backoffMs = Math.min(FIRST_PAUSE_MS * 2 ** attempt * (1 + Math.random()), longestPauseMs);
      await sleep(Math.max(retryAfterMs, backoffMs), undefined, { signal });
    }
  }

  private async attempt(prompt: Prompt, signal: AbortSignal): Promise<string | ModelFailure> {
    const { timeoutMs } = this.endpoint;
    // The SDK's time-out ends with the headers; this one covers the body too.
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      return await this.complete(prompt, AbortSignal.any([signal, timeout]));
    } catch (error) {
      signal.throwIfAborted();
      if (!timeout.aborted) return failureOf(error);
      return new ModelFailure(`The model did not answer within ${timeoutMs} ms (JUDGE_TIMEOUT_MS).`, 0);
    }
  }

  private async complete(prompt: Prompt, signal: AbortSignal): Promise<string> {
    const { temperature } = this;
    try {
      const completion = await this.client.chat.completions.create(
        {
          model: this.endpoint.model,
          messages: prompt.messages,
          response_format: {
            type: 'json_schema',
            json_schema: { name: 'verdict', strict: true, schema: prompt.schema },
          },
          max_completion_tokens: MOST_ANSWER_TOKENS,
          temperature,
        },
        { signal },
      );
      return textOf(completion);
    } catch (error) {
      // OpenAI's reasoning models refuse any temperature.
      if (temperature === undefined || !(error instanceof APIError) || error.param !== 'temperature') throw error;
      this.temperature = undefined;
      return this.complete(prompt, signal);
    }
  }
}
