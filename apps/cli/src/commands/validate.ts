import { printFindings, readStorylineFile } from '../storyline-file.js';

/** `storylines validate FILE`. Gives the exit code: 1 if there are errors. */
export async function run(file: string, options: { json?: boolean }): Promise<number> {
  const { report } = await readStorylineFile(file);
  if (options.json) {
    process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
  } else {
    printFindings(file, report);
    const joins = report.valid ? report.joins : [];
    process.stdout.write(joins.map(({ node, to }) => `  join: ${node} → ${to ?? ''}\n`).join(''));
  }
  return report.valid ? 0 : 1;
}
