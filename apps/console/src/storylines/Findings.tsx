import type { ReactNode } from 'react';
import type { Finding, Report } from '#engine';
import { counted } from '../ui/format.js';
import { Paged } from '../ui/Paged.js';
import { Badge, StateIcon } from '../ui/State.js';

interface Props<Found> {
  report: Report & { errors: Found[]; warnings: Found[] };
  chosen: Finding | undefined;
  onChoose: (finding: Found) => void;
}

export function Findings<Found extends Finding & { line?: number }>(props: Props<Found>): ReactNode {
  const { errors, warnings }: { errors: Found[]; warnings: Found[] } = props.report;
  return (
    <section className="panel findings" aria-label="Findings">
      <header>
        <h2>Findings</h2>
        <span className="row end" role="status">
          {errors.length === 0 && <Badge state="completed">No errors</Badge>}
          {errors.length > 0 && <Badge state="error">{counted(errors.length, 'error')}</Badge>}
          {warnings.length > 0 && <Badge state="warning">{counted(warnings.length, 'warning')}</Badge>}
        </span>
      </header>
      {errors.length + warnings.length === 0 ? (
        <p className="muted padded">Every branch can reach its join, and every session can reach an end.</p>
      ) : (
        <Paged
          className="scrolls choices"
          items={[...errors, ...warnings]}
          render={(finding, index) => (
            <li key={index}>
              <button aria-current={finding === props.chosen} onClick={() => props.onChoose(finding)}>
                <StateIcon state={index < errors.length ? 'error' : 'warning'} />
                <span className="lines-of-text">
                  <span>{finding.message}</span>
                  <span className="muted">{finding.hint}</span>
                  <code className="muted">
                    {[finding.code, finding.line && `line ${finding.line}`, finding.trace?.join(' → ')]
                      .filter(Boolean)
                      .join(' · ')}
                  </code>
                </span>
              </button>
            </li>
          )}
        />
      )}
    </section>
  );
}
