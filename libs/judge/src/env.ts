import { z } from 'zod';

const BaseUrl = z
  .url({ protocol: /^https?$/, abort: true, error: 'must be an http or https URL, such as http://localhost:11434/v1' })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must hold no password; use JUDGE_API_KEY');

export const JudgeEnvSchema = z
  .object({
    JUDGE_MODEL: z
      .string()
      .min(1)
      .max(200)
      .optional()
      .describe('The model that judges ai exits. Setting it turns the judge on.'),
    JUDGE_URL: BaseUrl.optional().describe(
      "The base URL of an OpenAI-compatible API, which receives people's messages. There is no default.",
    ),
    JUDGE_API_KEY: z
      .string()
      .regex(/^[!-~]+$/, 'must be printable ASCII with no spaces')
      .optional()
      .describe('Sent to JUDGE_URL as a bearer token. OPENAI_API_KEY is never used.'),
    JUDGE_TIMEOUT_MS: z.coerce
      .number()
      .int()
      .min(1)
      .max(300_000, 'must be at most 300000, which is as long as Node waits for an answer')
      .default(30_000)
      .describe('The longest wait for one answer from the model.'),
    JUDGE_RETRIES: z.coerce
      .number()
      .int()
      .min(0)
      .max(10)
      .default(2)
      .describe('Further attempts after a time-out, a lost connection, a 429 or a 5xx.'),
  })
  .refine((env) => env.JUDGE_MODEL === undefined || env.JUDGE_URL !== undefined, {
    path: ['JUDGE_URL'],
    message: 'must be set, since JUDGE_MODEL is; such as https://api.openai.com/v1 or http://localhost:11434/v1',
  });

export type JudgeEnv = z.output<typeof JudgeEnvSchema>;
