import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { StorylineDetail } from '#api';
import { queries, service } from '../service.js';

export function useStoryline(key: string, version: number | undefined): UseQueryResult<StorylineDetail> {
  return useQuery({
    queryKey: ['storylines', key, version],
    queryFn: () => service.getStoryline(key, { version }),
  });
}

export function storylinesChanged(): Promise<void> {
  return queries.invalidateQueries({ queryKey: ['storylines'] });
}
