import { addDuration, parseDuration } from '../graph/duration.js';
import { Fault, Span, Timestamp } from './values.js';

const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?(Z|[+-]\d\d:\d\d)?)?$/;
const CEL_DURATION = /^(?=.)(?:([\d.]+)h)?(?:([\d.]+)m)?(?:([\d.]+)s)?(?:([\d.]+)ms)?$/;
const LONGEST_DURATION_TEXT = 64;
const EARLIEST_MS = Date.parse('0001-01-01T00:00:00Z');
const LATEST_MS = Date.parse('9999-12-31T23:59:59.999Z');

const NOT_A_DATE = new Fault('the text is not a date such as "2027-06-30" or "2027-06-30T12:00:00Z"');
const NOT_A_DURATION = new Fault('the text is not a duration such as "P6M", "P14D" or "1h30m"');
const OUT_OF_RANGE = new Fault('the date is outside the years 1 to 9999');
const NO_FIXED_LENGTH = new Fault('months have no fixed length, so add the duration to a date and compare the dates');

export function timestampAt(ms: number): Timestamp | Fault {
  return ms >= EARLIEST_MS && ms <= LATEST_MS ? new Timestamp(Math.trunc(ms)) : OUT_OF_RANGE;
}

/** A date alone is its midnight, and a time with no zone is in UTC, whatever the host's zone. */
export function toTimestamp(value: string | Timestamp): Timestamp | Fault {
  if (value instanceof Timestamp) return value;
  const match = DATE_TIME.exec(value);
  if (!match) return NOT_A_DATE;
  const [, date = '', time = '00:00', seconds = '00', fraction = '', zone = 'Z'] = match;
  // Date.parse reads 30 February as a day in March.
  if (new Date(date).getUTCDate() !== Number(date.slice(-2))) return NOT_A_DATE;
  const ms = Date.parse(`${date}T${time}:${seconds}.${fraction.padEnd(3, '0').slice(0, 3)}${zone}`);
  return Number.isNaN(ms) ? NOT_A_DATE : timestampAt(ms);
}

/** ISO 8601, as in a timeout's `after`, or CEL's own "1h30m". */
export function toSpan(text: string): Span | Fault {
  if (text.length > LONGEST_DURATION_TEXT) return NOT_A_DURATION;
  const sign = text.startsWith('-') ? -1 : 1;
  const unsigned = sign < 0 ? text.slice(1) : text;
  const iso = parseDuration(unsigned);
  if (iso) return new Span(sign * iso.months, sign * iso.ms);
  const match = CEL_DURATION.exec(unsigned);
  if (!match) return NOT_A_DURATION;
  const part = (group: number): number => Number(match[group] ?? 0);
  const ms = Math.round(((part(1) * 60 + part(2)) * 60 + part(3)) * 1000 + part(4));
  return Number.isSafeInteger(ms) ? new Span(0, sign * ms) : NOT_A_DURATION;
}

export function shift(date: string | Timestamp, { months, ms }: Span, sign: 1 | -1): Timestamp | Fault {
  const start = toTimestamp(date);
  if (start instanceof Fault) return start;
  return timestampAt(addDuration(start.ms, { months: sign * months, ms: sign * ms }));
}

export function timeBetween(later: string | Timestamp, earlier: string | Timestamp): Span | Fault {
  const to = toTimestamp(later);
  const from = toTimestamp(earlier);
  if (to instanceof Fault) return to;
  return from instanceof Fault ? from : new Span(0, to.ms - from.ms, from.ms);
}

export function compareDates(a: string | Timestamp, b: string | Timestamp): number | Fault {
  const between = timeBetween(a, b);
  return between instanceof Fault ? between : between.ms;
}

export function compareSpans(a: Span, b: Span): number | Fault {
  if (a.months === b.months) return a.ms - b.ms;
  if (a.ms === b.ms) return a.months - b.months;
  const fromMs = a.fromMs ?? b.fromMs;
  return fromMs === undefined ? NO_FIXED_LENGTH : addDuration(fromMs, a) - addDuration(fromMs, b);
}

export function wholeUnits(span: Span, unitMs: number): number | Fault {
  return span.months === 0 ? Math.trunc(span.ms / unitMs) : NO_FIXED_LENGTH;
}
