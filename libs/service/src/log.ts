import { destination, type DestinationStream, type Logger, pino } from 'pino';
import { faultFields } from '#runtime';

/** JSON lines on standard error, which leaves standard output to answers. */
export function createLog(level: string, stream: DestinationStream = destination(2)): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // pino's own would keep the rows and the text that drivers and parsers hang on their errors.
      serializers: { err: faultFields },
    },
    stream,
  );
}
