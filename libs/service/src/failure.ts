/** A fault that whoever runs the process can cure. Its message says how. */
export class OperatorError extends Error {
  override readonly name = 'OperatorError';
}

// By name, so that reporting a failure loads no store.
const EXPLAINED = ['OperatorError', 'Refusal', 'Unavailable', 'StoreUnavailable', 'UnreadableStore'];

/** Users' text must not be able to steer the terminal, or the direction of the text around it. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\uFFFD');
}

/** Ends the process with status 1. Only a bug gets a stack trace. */
export function fail(error: unknown): void {
  const { name, message, stack } = error as Error;
  const text = EXPLAINED.includes(name) ? message : (stack ?? String(error));
  process.stderr.write(`storylines: ${text.split('\n').map(printable).join('\n')}\n`);
  process.exitCode = 1;
}
