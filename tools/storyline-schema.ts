import { z } from 'zod';
import { StorylineSchema } from '#engine';

/** The JSON Schema of a storyline file, in the draft that editors support best. */
export function storylineJsonSchema(): string {
  const { $schema, ...schema } = z.toJSONSchema(StorylineSchema, { io: 'input', target: 'draft-7' });
  return `${JSON.stringify({ $schema, title: 'Storyline', ...schema }, null, 2)}\n`;
}
