import { ChevronLeft, ChevronRight, SkipForward } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionEvent } from '#engine';
import { count } from '../ui/format.js';
import { Time } from '../ui/Time.js';

export function Scrubber(props: { event: SessionEvent; lastSeq: number; onScrub: (seq: number) => void }): ReactNode {
  const { event, lastSeq, onScrub } = props;
  const { seq } = event;
  return (
    <div className="scrubber" role="group" aria-label="Replay">
      <button className="icon" aria-label="Previous event" aria-disabled={seq === 1} onClick={() => onScrub(seq - 1)}>
        <ChevronLeft />
      </button>
      <button className="icon" aria-label="Next event" aria-disabled={seq === lastSeq} onClick={() => onScrub(seq + 1)}>
        <ChevronRight />
      </button>
      <input
        type="range"
        aria-label="Event"
        aria-valuetext={`${seq} of ${lastSeq}, ${event.type}`}
        min={1}
        max={lastSeq}
        value={seq}
        onChange={({ target }) => onScrub(target.valueAsNumber)}
      />
      <span className="moment">
        <b>
          {count(seq)} / {count(lastSeq)}
        </b>
        <small className="wide-only">
          <Time at={event.at} />
        </small>
      </span>
      <button aria-label="Latest" aria-disabled={seq === lastSeq} onClick={() => onScrub(lastSeq)}>
        <SkipForward aria-hidden /> <span className="wide-only">Latest</span>
      </button>
    </div>
  );
}
