import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Paged } from '../ui/Paged.js';

interface Bar {
  name: string;
  value: number;
  /** A second, larger value, drawn as a whisker. */
  reach?: number;
  text: string;
  href?: string;
}

/** Longest first. Every bar has its figure beside it, so the chart also reads as a list. */
export function BarChart(props: { title: string; about: string; empty: string; bars: Bar[] }): ReactNode {
  const bars = props.bars.toSorted((a, b) => b.value - a.value);
  const longest = Math.max(1, ...bars.map(({ value, reach = value }) => reach));
  const width = (value: number): object => ({ width: `${(100 * value) / longest}%` });
  return (
    <section className="card chart" aria-label={props.title}>
      <h2>{props.title}</h2>
      <p className="muted">{bars.length > 0 ? props.about : props.empty}</p>
      <Paged
        items={bars}
        render={({ name, value, reach, text, href }) => (
          <li key={name}>
            <span className="clip" title={name}>
              {href ? <Link href={href}>{name}</Link> : name}
            </span>
            <span className="track" aria-hidden>
              {reach !== undefined && <span className="reach" style={width(reach)} />}
              <span className="fill" style={width(value)} />
            </span>
            <span className="figure">{text}</span>
          </li>
        )}
      />
    </section>
  );
}
