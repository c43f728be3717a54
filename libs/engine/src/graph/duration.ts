/** Months have no fixed length, so they are kept apart from the rest. */
export interface Duration {
  months: number;
  ms: number;
}

const ISO_DURATION =
  /^P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/;
const DAY_MS = 86_400_000;
const LONGEST_YEARS = 1000;

/** An ISO 8601 duration of up to a thousand years, or nothing if the text is not one. */
export function parseDuration(text: string): Duration | undefined {
  const match = ISO_DURATION.exec(text);
  if (!match) return undefined;
  const part = (group: number): number => Number(match[group] ?? 0);
  const months = part(1) * 12 + part(2);
  const ms = (part(3) * 7 + part(4)) * DAY_MS + Math.round(((part(5) * 60 + part(6)) * 60 + part(7)) * 1000);
  return months / 12 + ms / (366 * DAY_MS) <= LONGEST_YEARS ? { months, ms } : undefined;
}

/** In UTC. A month after 31 January is the last day of February. */
export function addDuration(timeMs: number, { months, ms }: Duration): number {
  if (months === 0) return timeMs + ms;
  const date = new Date(timeMs);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  date.setUTCDate(Math.min(day, date.getUTCDate()));
  return date.getTime() + ms;
}
