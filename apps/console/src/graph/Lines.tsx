import { memo, use, type ReactNode } from 'react';
import type { Point } from './lane-layout.js';
import type { Drawing, Line } from './layout.js';
import { OverlayContext } from './overlay.js';

function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    if (!before) return `M${x},${y}`;
    const halfway = (before.y + y) / 2;
    return before.x === x ? `V${y}` : `C${before.x},${halfway} ${x},${halfway} ${x},${y}`;
  });
  return steps.join('');
}

const ArrowLine = memo(function ArrowLine(props: { line: Line; state?: string; traced?: boolean }): ReactNode {
  const { arrow, points } = props.line;
  const [start, end] = [points[0] as Point, points.at(-1) as Point];
  const back = end.y > start.y ? -7 : 7;
  const effect = arrow.escapes ? 'leave' : arrow.edges[0].effect;
  return (
    <g className="line" data-effect={effect} data-state={props.state} data-traced={props.traced || undefined}>
      <path d={curve([...points.slice(0, -1).filter(({ y }) => y !== end.y), { x: end.x, y: end.y + back }])} />
      <path className="head" d={`M${end.x},${end.y}l-4,${back}h8z`} />
      {arrow.escapes && <circle cx={start.x} cy={start.y} r={4} />}
    </g>
  );
});

/** All that lies under the boxes: frames, rails and arrows. */
export function Lines({ drawing }: { drawing: Drawing }): ReactNode {
  const overlay = use(OverlayContext);
  return (
    <svg className="lines" width={drawing.width} height={drawing.height} aria-hidden>
      {drawing.frames.map((frame, index) => (
        <rect key={index} className="frame" {...frame} rx={14} />
      ))}
      {drawing.rails.map((points, index) => (
        <polyline key={index} className="rail" points={points.map(({ x, y }) => `${x},${y}`).join(' ')} />
      ))}
      {drawing.lines.map((line, index) => {
        const { state, traced } = overlay.edges(line.arrow.edges);
        return <ArrowLine key={index} line={line} state={state} traced={traced} />;
      })}
    </svg>
  );
}
