import type { UseQueryOptions } from '@tanstack/react-query';
import type { Statistics } from '#api';
import { REFRESH_MS, service } from '../service.js';

export function statisticsQuery(storyline: string): UseQueryOptions<Statistics> {
  return {
    queryKey: ['statistics', storyline],
    queryFn: () => service.statistics(storyline),
    refetchInterval: REFRESH_MS,
  };
}
