import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readStorylineText } from '#storyline-file';

const page = (name: string) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8');
const reportOn = (name: string) => readStorylineText(/```yaml\n(.*?)```/s.exec(page(name))![1]).report;

test('the storyline in docs/storylines.md is valid', () => {
  expect(reportOn('storylines.md')).toMatchObject({ valid: true, warnings: [] });
});

test('docs/validation.md shows the finding that its graph really gets', () => {
  const [{ line, column, code, message, hint }] = reportOn('validation.md').errors;
  expect(page('validation.md')).toContain(`:${line}:${column}: error ${code}: ${message}`);
  expect(page('validation.md')).toContain(hint);
});
