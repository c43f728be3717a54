import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useRef } from 'react';
import { isRefusal, type Accepted } from '#api';
import type { CommandInput } from '#engine';
import { queries, service } from '../service.js';

/** `crypto.randomUUID` is missing on a page served over plain HTTP. */
function newCommandId(): string {
  return `console-${crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), '')}`;
}

/** Sends what its argument builds. Until a command is answered, trying it again reuses its id, so it acts once. */
export function useCommand(): UseMutationResult<Accepted, Error, () => CommandInput> {
  const unanswered = useRef(new Map<string, string>()).current;
  return useMutation({
    mutationFn: async (build) => {
      const command = build();
      const body = JSON.stringify(command);
      const command_id = unanswered.get(body) ?? newCommandId();
      unanswered.set(body, command_id);
      try {
        const answer = await service.send({ ...command, command_id }, { minimal: true });
        unanswered.delete(body);
        return answer;
      } catch (error) {
        if (isRefusal(error)) unanswered.delete(body);
        throw error;
      }
    },
    onSuccess: ({ session_id }) => void queries.invalidateQueries({ queryKey: ['session', session_id] }),
  });
}
