import type { SavedStoryline } from '#api';
import type { Finding, Report } from '#engine';
import { section } from './lines.js';

function findingLine({ code, path, message, hint, trace }: Finding): string {
  return `${code} at ${path}: ${message} Fix: ${hint}${trace ? ` Path: ${trace.join(' > ')}` : ''}`;
}

export function reportText({ valid, errors, warnings, joins }: Report): string {
  return [
    valid ? 'The graph is valid.' : 'The graph is not valid, and cannot be published.',
    ...section('Errors:', errors, findingLine),
    ...section('Warnings:', warnings, findingLine),
    ...section('Joins:', joins, ({ node, to }) => `${node} > ${to ?? '(no join exit)'}`),
  ].join('\n');
}

export function savedText({ key, version, status, validation }: SavedStoryline): string {
  const state = status === 'published' ? 'published' : 'a draft: sessions get it only after publish_storyline';
  return `Version ${version} of ${key} is ${state}.\n${reportText(validation)}`;
}
