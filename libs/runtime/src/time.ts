let lastMs = NaN;
let lastText = '';

/** Formatting is slow beside the rest of a command, and many commands share a millisecond. */
export function isoTime(ms: number): string {
  if (ms !== lastMs) [lastMs, lastText] = [ms, new Date(ms).toISOString()];
  return lastText;
}
