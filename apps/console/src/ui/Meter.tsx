import type { ReactNode } from 'react';
import { count } from './format.js';

const MOST_SEGMENTS = 12;

/** How full a join is: "2 of 3". */
export function Meter({ completed, needed }: { completed: number; needed: number }): ReactNode {
  const segments = needed > MOST_SEGMENTS ? 1 : needed;
  const filled = (index: number): number => Math.min(Math.max((completed / needed) * segments - index, 0), 1);
  return (
    <span className="meter">
      <span className="segments" aria-hidden>
        {Array.from({ length: segments }, (_, index) => (
          <span key={index}>
            <span style={{ width: `${filled(index) * 100}%` }} />
          </span>
        ))}
      </span>
      <b>
        {count(completed)} of {count(needed)}
      </b>
    </span>
  );
}
