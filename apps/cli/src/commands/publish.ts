import { OperatorError } from '#service/failure';
import { type StoreOptions, withStorylines } from '../connect.js';
import { printJson, printLines } from '../print.js';
import { printFindings, readStorylineFile } from '../storyline-file.js';

/** `storylines publish FILE`. A file with errors saves nothing. */
export async function run(file: string, options: StoreOptions & { json?: boolean }): Promise<number> {
  const { storyline, graph, report } = await readStorylineFile(file);
  if (graph && !storyline) {
    throw new OperatorError(`${file} is a bare graph. Put it under "graph", beside "agent_name", "key" and "name".`);
  }
  // The limits are the store's to apply, as its operator may have raised them.
  if (!storyline || report.errors.some(({ code }) => code !== 'limit_exceeded')) {
    if (options.json) printJson({ validation: report });
    else printFindings(file, report, process.stderr);
    return 1;
  }
  const published = await withStorylines(options, { creates: true }, async (storylines) => {
    const { key, version } = await storylines.createStoryline(storyline);
    return storylines.publish(key, { version });
  });
  if (options.json) printJson(published);
  else {
    if (report.valid && report.warnings.length > 0) printFindings(file, report, process.stderr);
    printLines(`Published ${published.key} version ${published.version}.`);
  }
  return 0;
}
