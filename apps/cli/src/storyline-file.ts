import { readFile } from 'node:fs/promises';
import { getSystemErrorMap, styleText } from 'node:util';
import { printable } from '#service/failure';
import { readStorylineText, type LocatedFinding, type LocatedReport, type StorylineText } from '#storyline-file';

function unreadable(message: string, hint: string): StorylineText {
  const start = { line: 1, column: 1 };
  const errors = [{ code: 'file_unreadable', path: '', message, hint, ...start }];
  return { report: { valid: false, errors, warnings: [], joins: [] }, locate: () => start };
}

/** Reads and validates a storyline file. One that cannot be read gives a report that says why. */
export async function readStorylineFile(file: string): Promise<StorylineText> {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    const { code, errno, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      return unreadable('The file is not UTF-8 text.', 'Save it again with the encoding UTF-8.');
    }
    const cause = getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
    return unreadable(`The file cannot be read: ${cause}.`, 'Give the path of a JSON or YAML storyline file.');
  }
  return readStorylineText(text);
}

function count(findings: readonly unknown[], noun: string): string {
  return `${findings.length} ${noun}${findings.length === 1 ? '' : 's'}`;
}

/** Prints each finding as file:line:column, in the order of the file, and then the verdict. */
export function printFindings(file: string, report: LocatedReport, stream: NodeJS.WriteStream = process.stdout): void {
  const paint = (style: 'red' | 'yellow' | 'green' | 'dim', text: string): string =>
    stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
  const describe = (severity: string, findings: LocatedFinding[]): string[] =>
    findings
      .toSorted((a, b) => a.line - b.line || a.column - b.column)
      .flatMap(({ line, column, code, message, trace, hint }) => [
        `${file}:${line}:${column}: ${severity} ${code}: ${printable(message)}`,
        ...(trace ? [`  ${paint('dim', 'trace:')} ${trace.join(' → ')}`] : []),
        `  ${paint('dim', 'hint:')}  ${printable(hint)}`,
        '',
      ]);
  const { valid, errors, warnings } = report;
  const verdict = valid ? paint('green', 'is valid') : paint('red', `has ${count(errors, 'error')}`);
  const lines = [
    ...describe(paint('red', 'error'), errors),
    ...describe(paint('yellow', 'warning'), warnings),
    `${file} ${verdict}${warnings.length > 0 ? `, with ${count(warnings, 'warning')}` : ''}.`,
  ];
  stream.write(`${lines.join('\n')}\n`);
}
