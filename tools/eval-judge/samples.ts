import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import type { Hearing } from '#api';
import type { Candidate } from '#engine';

const SENT_AT = '2030-01-15T09:00:00.000Z';

const LabelledSchema = z.strictObject({
  text: z.string(),
  earlier: z.array(z.string()).default([]),
  clears: z.array(z.string()).default([]),
  mentions: z.array(z.string()).default([]),
});

const FileSchema = z
  .object({ steps: z.record(z.string(), z.strictObject({ title: z.string(), criteria: z.string() })) })
  .catchall(z.record(z.string(), z.array(LabelledSchema)));

export interface Sample {
  language: string;
  kind: string;
  hearing: Hearing;
  /** The branches whose exit should be taken. */
  clears: string[];
  /** The other branches that may be entered. */
  mentions: string[];
}

export function readSamples(path: string): Sample[] {
  const { steps, ...languages } = FileSchema.parse(parse(readFileSync(path, 'utf8')));
  const labelled = Object.values(languages).flatMap((kinds) => Object.values(kinds).flat());
  const unknown = labelled
    .flatMap(({ clears, mentions }) => [...clears, ...mentions])
    .find((name) => !Object.hasOwn(steps, name));
  if (unknown !== undefined)
    throw new Error(`${path} labels a message with "${unknown}", which is not one of its steps.`);
  const candidates = Object.entries(steps).map(([branch, { title, criteria }]): Candidate => ({
    branch,
    labels: [],
    node: branch,
    title,
    pending: true,
    visit: 1,
    evidence_after: 0,
    exits: [{ exit: 'ok', ai_criteria: criteria }],
  }));
  return Object.entries(languages).flatMap(([language, kinds]) =>
    Object.entries(kinds).flatMap(([kind, messages]) =>
      messages.map(({ text, earlier, clears, mentions }) => ({
        language,
        kind,
        clears,
        mentions,
        hearing: {
          message: { seq: earlier.length + 1, at: SENT_AT, text },
          earlier: earlier.map((said, index) => ({ seq: index + 1, at: SENT_AT, text: said })),
          candidates,
        },
      })),
    ),
  );
}
