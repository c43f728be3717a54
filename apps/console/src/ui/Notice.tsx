import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { isRefusal } from '#api';

/** Fills the place of something that is not there, and says what to do about it. */
export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Problem({ error, children }: { error: Error | null; children?: ReactNode }): ReactNode {
  if (!error) return null;
  return (
    <div className="notice" data-state="error" role="alert">
      <CircleAlert aria-hidden />
      <p>
        {error.message} {isRefusal(error) && <code>{error.code}</code>}
      </p>
      {children}
    </div>
  );
}

export function Loading({ what }: { what: string }): ReactNode {
  return (
    <p className="loading" role="status">
      <LoaderCircle aria-hidden /> Loading {what}…
    </p>
  );
}

/** What was fetched stays on the page while a later fetch fails for a passing reason. */
export function Loaded<Data>(props: {
  query: UseQueryResult<Data>;
  what: string;
  /** Where to go if it does not exist. */
  instead?: ReactNode;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = props.query;
  if (data !== undefined && !isRefusal(error)) return props.children(data);
  if (!error) return <Loading what={props.what} />;
  return (
    <Empty title={`Cannot show ${props.what}`}>
      <Problem error={error} />
      <div className="actions">
        <button onClick={() => void refetch()}>Try again</button>
        {props.instead}
      </div>
    </Empty>
  );
}
