import { toMermaid } from '#engine';
import { printFindings, readStorylineFile } from '../storyline-file.js';

/** `storylines diagram FILE`. A graph with errors is drawn too, since a picture helps to mend it. */
export async function run(file: string, options: { json?: boolean }): Promise<number> {
  const { graph, report } = await readStorylineFile(file);
  if (!report.valid) printFindings(file, report, process.stderr);
  if (!graph) return 1;
  const mermaid = toMermaid(graph);
  process.stdout.write(options.json ? `${JSON.stringify({ mermaid })}\n` : mermaid);
  return 0;
}
