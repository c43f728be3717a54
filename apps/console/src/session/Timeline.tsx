import { useVirtualizer } from '@tanstack/react-virtual';
import { useCallback, useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react';
import type { SessionEvent } from '#engine';
import { count } from '../ui/format.js';
import { Time } from '../ui/Time.js';
import { eventLine } from './event-line.js';

function actorOf({ actor, actor_verified, claimed_actor }: SessionEvent): string {
  if (actor === null) return '';
  if (!actor_verified) return `${actor} (claimed)`;
  return claimed_actor ? `${actor}, for ${claimed_actor} (claimed)` : actor;
}

function Entry({ event }: { event: SessionEvent }): ReactNode {
  const { Icon, state, title, about, detail, words } = eventLine(event);
  return (
    <>
      <small className="seq">{event.seq}</small>
      <Icon className="state" data-state={state} aria-hidden />
      <span className="lines-of-text">
        <span>
          <b>{title}</b> {about && <code>{about}</code>}
        </span>
        {detail && <span className="muted two-lines">{detail}</span>}
        {words && <q className="two-lines">{words}</q>}
        <small>
          <Time at={event.at} /> {event.actor !== null && `· ${actorOf(event)}`}
        </small>
      </span>
    </>
  );
}

function matching(events: SessionEvent[], text: string): SessionEvent[] {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return events;
  return events.filter((event) => {
    const { title, about, detail, words } = eventLine(event);
    return [title, about, detail, words, actorOf(event)].join(' ').toLowerCase().includes(wanted);
  });
}

/** Newest first. Only the rows in sight are in the page, however long the history is. */
export function Timeline(props: { events: SessionEvent[]; seq?: number; onChoose: (seq: number) => void }): ReactNode {
  const { events, seq } = props;
  const [search, setSearch] = useState('');
  const shown = useMemo(() => matching(events, search).toReversed(), [events, search]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => shown[index]?.seq ?? 0, [shown]),
    estimateSize: () => 60,
    overscan: 6,
    scrollPaddingEnd: 48,
  });
  const reveal = useEffectEvent(() =>
    list.scrollToIndex(
      Math.max(
        shown.findIndex((event) => event.seq === seq),
        0,
      ),
    ),
  );
  useEffect(() => reveal(), [seq, search]);

  return (
    <section className="panel timeline" aria-label="Timeline">
      <header>
        <h2>Timeline</h2>
        <small>{search ? `${count(shown.length)} of ${count(events.length)}` : count(events.length)}</small>
        <input
          className="end"
          type="search"
          aria-label="Search the timeline"
          placeholder="Search, such as “refused”"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      </header>
      <div className="scrolls" ref={scroller}>
        {shown.length === 0 && <p className="muted padded">No event matches. Try a branch, an actor or a reason.</p>}
        <ol className="choices" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index, start }) => {
            const event = shown[index] as SessionEvent;
            return (
              <li key={key} ref={list.measureElement} data-index={index} style={{ top: start }}>
                <button aria-current={event.seq === seq} onClick={() => props.onChoose(event.seq)}>
                  <Entry event={event} />
                </button>
              </li>
            );
          })}
        </ol>
      </div>
    </section>
  );
}
