import type { ReactNode } from 'react';

export function PageHead(props: {
  title: string;
  badge?: ReactNode;
  facts?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="page-head">
      <title>{`${props.title} · Storylines`}</title>
      <div className="heading">
        <div className="row">
          <h1 className="clip" title={props.title}>
            {props.title}
          </h1>
          {props.badge}
        </div>
        {props.facts && <p className="facts">{props.facts}</p>}
      </div>
      <div className="actions">{props.children}</div>
    </div>
  );
}
