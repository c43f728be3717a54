import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { GraphSchema, validate } from '#engine';

const read = (name: string): any[] => JSON.parse(readFileSync(new URL(`../cases/${name}`, import.meta.url), 'utf8'));

describe('validation.json', () => {
  test.each(read('validation.json'))('$name', ({ graph, valid, error, warning }) => {
    const report = validate(GraphSchema.parse(graph));
    expect(report.valid).toBe(valid);
    expect(report.errors.map(({ code }) => code)).toEqual(error ? [error] : []);
    if (valid) expect(report.warnings.map(({ code }) => code)).toEqual(warning ? [warning] : []);
  });
});

describe.each(['core.json', 'rich.json'])('the graph is valid in %s', (file) => {
  test.each(read(file))('$name', ({ graph }) => {
    expect(validate(GraphSchema.parse(graph)).errors).toEqual([]);
  });
});
