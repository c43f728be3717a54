import { printable } from '#service/failure';

/** Each line stays one line, whatever users' text it holds. */
export function printLines(...lines: (string | string[])[]): void {
  process.stdout.write(
    lines
      .flat()
      .map((line) => `${printable(line)}\n`)
      .join(''),
  );
}

/** JSON.stringify escapes only the first 32 of the control characters. */
function printEscaped(json: string): void {
  const escaped = json.replace(/[\u007f-\u009f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  process.stdout.write(`${escaped}\n`);
}

export function printJson(value: unknown): void {
  printEscaped(JSON.stringify(value, null, 2));
}

export function printJsonLine(value: unknown): void {
  printEscaped(JSON.stringify(value));
}

export function tableLines(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** For what a person should see but a pipe should not get. */
export function printNote(note: string): void {
  process.stderr.write(`${printable(note)}\n`);
}
