import { useQuery } from '@tanstack/react-query';
import { useEffect, useState, type ChangeEvent, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { SessionStatusSchema } from '#engine';
import { statisticsQuery } from '../overview/statistics.js';
import { paths } from '../paths.js';
import { storylinesQuery } from '../service.js';
import { submitting, type Fields } from '../ui/form.js';

/** These get a field only when the URL has them. */
const RARE_FILTERS = [
  ['version', 'Version'],
  ['idle_since', 'Idle since'],
] as const;

export function Filters({ filters }: { filters: Fields }): ReactNode {
  const [, navigate] = useLocation();
  const { storyline } = filters;
  const keys = useQuery(storylinesQuery).data?.map(({ key }) => key) ?? [];
  const { data: statistics } = useQuery({ ...statisticsQuery(storyline ?? ''), enabled: !!storyline });

  // The URL leads, so that the browser's back button also puts the fields back.
  const [fields, setFields] = useState(filters);
  useEffect(() => setFields(filters), [filters]);
  const bound = (name: string): object => ({
    name,
    value: fields[name] ?? '',
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>) => {
      setFields({ ...fields, [name]: target.value });
      if (target instanceof HTMLSelectElement) target.form?.requestSubmit();
    },
  });

  return (
    <form className="filters" role="search" onSubmit={submitting((given) => navigate(paths.sessions(given)))}>
      <label>
        Storyline
        <select {...bound('storyline')}>
          <option value="">All</option>
          {[...new Set([...keys, ...(storyline ? [storyline] : [])])].map((key) => (
            <option key={key}>{key}</option>
          ))}
        </select>
      </label>
      <label>
        Status
        <select {...bound('status')}>
          <option value="">All</option>
          {SessionStatusSchema.options.map((status) => (
            <option key={status}>{status}</option>
          ))}
        </select>
      </label>
      <label>
        Subject
        <input {...bound('subject')} placeholder="Exact text" />
      </label>
      <label>
        Waiting on
        <input {...bound('waiting_on')} list="branches" placeholder="Branch address" />
      </label>
      <label>
        On node
        <input {...bound('node')} list="nodes" placeholder="Node key" />
      </label>
      {RARE_FILTERS.filter(([name]) => filters[name]).map(([name, label]) => (
        <label key={name}>
          {label}
          <input {...bound(name)} />
        </label>
      ))}
      <datalist id="branches">
        {statistics?.branches.map(({ branch }) => (
          <option key={branch} value={branch} />
        ))}
      </datalist>
      <datalist id="nodes">
        {statistics?.nodes.map(({ node }) => (
          <option key={node} value={node} />
        ))}
      </datalist>
      <div className="actions">
        <button>Filter</button>
        {Object.keys(filters).length > 0 && <Link href={paths.sessions()}>Clear</Link>}
      </div>
    </form>
  );
}
