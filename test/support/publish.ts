import type { Storylines } from '#api';
import { VISA_GRAPH } from './cases.js';

export async function publish(api: Storylines, key = 'visa', graph: any = VISA_GRAPH, agent_name = 'Visa') {
  await api.createStoryline({ agent_name, key, name: key, graph });
  return api.publish(key);
}
