import { useImperativeHandle, useMemo, useRef, type ReactNode, type Ref } from 'react';
import type { LocatedReport, Position } from '#storyline-file';

export interface SourceHandle {
  goTo(position: Position): void;
}

const LINE_HEIGHT = 20;
const MOST_MARKED_LINES = 200;

/** A plain text area, so the browser's own undo, find and screen-reader support all work. */
export function SourceEditor(props: {
  text: string;
  report: LocatedReport;
  onChange: (text: string) => void;
  ref: Ref<SourceHandle>;
}): ReactNode {
  const { text, report } = props;
  const area = useRef<HTMLTextAreaElement>(null);
  const backdrop = useRef<HTMLDivElement>(null);
  const lineCount = text.split('\n').length;
  const numbers = useMemo(() => Array.from({ length: lineCount }, (_, index) => index + 1).join('\n'), [lineCount]);
  const marks = new Map([
    ...report.warnings.slice(0, MOST_MARKED_LINES).map(({ line }) => [line, 'warning'] as const),
    ...report.errors.slice(0, MOST_MARKED_LINES).map(({ line }) => [line, 'error'] as const),
  ]);

  useImperativeHandle(props.ref, () => ({
    goTo: ({ line, column }) => {
      if (!area.current) return;
      const lines = area.current.value.split('\n', line - 1);
      const offset = lines.reduce((sum, { length }) => sum + length + 1, column - 1);
      area.current.setSelectionRange(offset, offset);
      area.current.focus();
      area.current.scrollTop = line * LINE_HEIGHT - area.current.clientHeight / 2;
    },
  }));

  return (
    <div className="source" style={{ lineHeight: `${LINE_HEIGHT}px` }}>
      <div className="backdrop" ref={backdrop} aria-hidden>
        {[...marks].map(([line, state]) => (
          <div key={line} data-state={state} style={{ top: (line - 1) * LINE_HEIGHT }}>
            {state === 'error' ? '●' : '▲'}
          </div>
        ))}
        <pre>{numbers}</pre>
      </div>
      <textarea
        ref={area}
        aria-label="Storyline, as YAML or JSON"
        value={text}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        onChange={({ target }) => props.onChange(target.value)}
        onScroll={({ currentTarget }) =>
          backdrop.current?.style.setProperty('translate', `0 ${-currentTarget.scrollTop}px`)
        }
      />
    </div>
  );
}
