import { expect, test } from '@jest/globals';
import { GraphSchema, validate } from '#engine';
import { CASES, VALIDATION_CASES } from '../support/cases.js';

test.each(VALIDATION_CASES)('$name', ({ graph, valid, error, warning }) => {
  const report = validate(GraphSchema.parse(graph));
  expect(report.valid).toBe(valid);
  expect(report.errors.map(({ code }) => code)).toEqual(error ? [error] : []);
  if (valid) expect(report.warnings.map(({ code }) => code)).toEqual(warning ? [warning] : []);
});

test.each(CASES)('the graph of "$name" is valid', ({ graph }) => {
  expect(validate(GraphSchema.parse(graph)).errors).toEqual([]);
});
