import { QueryCache, QueryClient, queryOptions } from '@tanstack/react-query';
import { isRefusal } from '#api';
import { createClient, type Client } from '#client';

const KEY_ITEM = 'storylines.key';

/** How often lists and figures are fetched again while their page is visible. */
export const REFRESH_MS = 5000;

export function clientWith(key: string | undefined): Client {
  return createClient({ url: location.origin, key, retries: 2 });
}

/** The key lasts as long as the browser's tab, and is never put in a URL. */
export const storedKey = sessionStorage.getItem(KEY_ITEM) ?? undefined;

export const service = clientWith(storedKey);

/** Loads the page afresh, so that nothing read with the earlier key is left in it. */
export function switchKey(key: string | undefined): void {
  if (key === undefined) sessionStorage.clear();
  else sessionStorage.setItem(KEY_ITEM, key);
  location.reload();
}

export function needsKey(error: unknown): boolean {
  return isRefusal(error) && error.code === 'unauthenticated';
}

// "always": a service on this machine is there even when the browser thinks it is offline.
export const queries: QueryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => {
      if (needsKey(error) && queryKey[0] !== 'status') void queries.invalidateQueries(statusQuery);
    },
  }),
});

export const statusQuery = queryOptions({
  queryKey: ['status'],
  queryFn: () => service.status(),
  refetchInterval: ({ state }) => !needsKey(state.error) && REFRESH_MS,
  refetchOnWindowFocus: ({ state }) => !needsKey(state.error),
});

export const storylinesQuery = queryOptions({
  queryKey: ['storylines'],
  queryFn: async () => (await service.listStorylines()).storylines,
  refetchInterval: REFRESH_MS,
});
