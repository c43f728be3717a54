import { useEffect, useState, type ReactNode } from 'react';
import { duration } from './format.js';

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {CLOCK.format(Date.parse(at))}
    </time>
  );
}

/** Counts from `from`, or else from the present as it moves. */
export function RelativeTime({ at, from }: { at: string; from?: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const exactMs = Date.parse(at) - (from ? Date.parse(from) : now);
  const ms = exactMs - (exactMs % (Math.abs(exactMs) < 60_000 ? 1000 : 60_000));
  return (
    <time dateTime={at} title={at}>
      {ms === 0 ? 'now' : ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`}
    </time>
  );
}
