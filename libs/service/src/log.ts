import { destination, type DestinationStream, type Logger, pino } from 'pino';

/** Drivers hang rows and parameters on their errors, and JSON.parse quotes its input. None of that is kept. */
function withoutData(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name, message, stack = '', code } = error as NodeJS.ErrnoException;
  const frames = stack.slice(stack.indexOf(message) + message.length).trim();
  return { type: name, code, message: name === 'SyntaxError' ? undefined : message, stack: frames };
}

/** JSON lines on standard error, which leaves standard output to answers. */
export function createLog(level: string, stream: DestinationStream = destination(2)): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: withoutData, error: withoutData },
    },
    stream,
  );
}
