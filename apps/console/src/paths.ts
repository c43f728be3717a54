import { useMemo } from 'react';
import { useSearch } from 'wouter/use-browser-location';
import type { SessionQuery } from '#api';

type Parameters = Record<string, string | number | null | undefined>;

function withQuery(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** Keys and ids hold no character that means something in a path. */
export const paths = {
  overview: (storyline?: string) => withQuery('/', { storyline }),
  storylines: '/storylines',
  newStoryline: '/new',
  storyline: (key: string, version?: number) => withQuery(`/storylines/${encodeURI(key)}`, { version }),
  editor: (key: string, version: number) => withQuery(`/storylines/${encodeURI(key)}/edit`, { version }),
  sessions: (query: SessionQuery = {}) => withQuery('/sessions', query),
  session: (id: string, seq?: number) => withQuery(`/sessions/${encodeURI(id)}`, { seq }),
};

/** The router's own hook decodes the query twice, which would change a subject such as "50%25". */
export function useParameters(): Record<string, string | undefined> {
  const search = useSearch();
  return useMemo(() => Object.fromEntries(new URLSearchParams(search)), [search]);
}

export function useCountParameter(name: string): number | undefined {
  const text = useParameters()[name] ?? '';
  return /^[1-9]\d*$/.test(text) ? Number(text) : undefined;
}
