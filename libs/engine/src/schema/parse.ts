import { z } from 'zod';
import { Refusal } from '../refusal.js';
import { nearest, quote, quoteAll } from '../wording.js';

export const InputError = z.object({
  path: z.string().describe('The field at fault, such as graph.nodes[2].exits[0].to_node_key.'),
  message: z.string(),
});
export type InputError = z.infer<typeof InputError>;

export const MOST_ERRORS = 50;

export function formatPath(path: readonly PropertyKey[]): string {
  return z.core.toDotPath(path.map((part) => (typeof part === 'string' ? part.slice(0, 200) : part)));
}

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

const KINDS: Record<string, string> = { array: 'a list', object: 'an object', int: 'a whole number' };

function oneOf(given: unknown, values: readonly unknown[]): string {
  const names = values.map(String);
  const guess = typeof given === 'string' ? nearest(given, names) : undefined;
  return `must be one of ${quoteAll(names)}${guess ? `; did you mean ${quote(guess)}?` : ''}`;
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type': {
      const kind = KINDS[issue.expected] ?? `a ${issue.expected}`;
      return issue.input === undefined ? `is missing; give ${kind}` : `must be ${kind}, not ${kindOf(issue.input)}`;
    }
    case 'invalid_value':
      return oneOf(issue.input, issue.values);
    case 'invalid_union':
      return issue.inst instanceof z.ZodDiscriminatedUnion
        ? oneOf(
            (issue.input as Record<string, unknown>)[issue.inst.def.discriminator],
            [...(issue.inst._zod.propValues[issue.inst.def.discriminator] ?? [])],
          )
        : undefined;
    case 'unrecognized_keys':
      // The message carries the known names to `inputErrors`, which writes one error for each unknown key.
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(' ') : '';
    case 'too_small':
      return issue.origin === 'string' ? 'must not be empty' : undefined;
    case 'too_big':
      return issue.origin === 'string' ? `must be at most ${issue.maximum} characters long` : undefined;
    default:
      return undefined;
  }
}

function* inputErrors(issues: readonly z.core.$ZodIssue[]): Generator<InputError> {
  for (const issue of issues) {
    if (issue.code !== 'unrecognized_keys') {
      yield { path: formatPath(issue.path), message: issue.message };
      continue;
    }
    for (const key of issue.keys) {
      const guess = nearest(key, issue.message.split(' '));
      const cure = guess ? `the nearest known name is ${quote(guess)}` : 'remove it';
      yield { path: formatPath([...issue.path, key]), message: `is not a known field; ${cure}` };
    }
  }
}

export function inputErrorSentence({ path, message }: InputError): string {
  return `${path || 'The input'} ${message}`.replace(/[^?.]$/, '$&.');
}

/** Reads outside input, or refuses it with the path and the cure of each fault. */
export function parse<T extends z.ZodType>(schema: T, input: unknown): z.output<T> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  // Options slow zod down, so only bad input is parsed with our wording.
  const issues = schema.safeParse(input, { error: explain }).error?.issues ?? [];
  const errors: InputError[] = [];
  for (const error of inputErrors(issues)) if (errors.push(error) === MOST_ERRORS) break;
  throw new Refusal('invalid_request', errors.map(inputErrorSentence).join(' '), { errors });
}
