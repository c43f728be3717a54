import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { GraphSchema, validate } from '#engine';
import { Story } from '../support/story.js';

const recipes = readFileSync(new URL('../../docs/recipes.md', import.meta.url), 'utf8')
  .split(/^## /m)
  .slice(1)
  .map((section) => ({
    title: section.slice(0, section.indexOf('\n')),
    blocks: [...section.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text)),
  }));

test.each(recipes)('$title', ({ blocks }) => {
  expect(blocks).toHaveLength(2);
  const graph = GraphSchema.parse(blocks[0]);
  expect(validate(graph).warnings).toEqual([]);
  const story = new Story(graph);
  for (const { send, as, wait, refused, ...expected } of blocks[1]) {
    const { events, code } = wait
      ? { events: story.wait(wait), code: undefined }
      : story.send(send, { roles: as ? [as] : [] });
    expect({ send, refused: code }).toEqual({ send, refused });
    if (refused) continue;
    const took = events.filter(({ type }) => type === 'ExitTaken').map(({ data }) => data.exit);
    expect({ took, steps: story.steps() }).toMatchObject(expected);
  }
});
