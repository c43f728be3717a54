import { CommandModule } from '#command';
import { ProjectorModule } from '#projector';
import { type Flags, readConfig, type RunningService, serveUntilSignal } from '#service';
import { publishExamples } from '../examples.js';
import { printLines } from '../print.js';

async function whatToTry({ url, service: { runtime } }: RunningService): Promise<string[]> {
  const { storylines } = await runtime.as({ roles: [], unrestricted: true }).listStorylines();
  const published = storylines.filter((it) => it.published_version !== null).map(({ key }) => key);
  const storyline = published.includes('visa-docs') ? 'visa-docs' : published[0];
  const hasKeys = await runtime.keys.exist();
  const curl = hasKeys ? 'curl -H "Authorization: Bearer $STORYLINES_KEY"' : 'curl';
  const start = JSON.stringify({ type: 'StartSession', storyline });
  return [
    `Storylines is listening on ${url}`,
    hasKeys ? 'Every call needs an API key.' : 'It has no API keys, so it answers only this machine.',
    '',
    `  Console   ${url}/`,
    `  MCP       ${url}/mcp`,
    `  OpenAPI   ${url}/openapi.json`,
    '',
    ...(storyline === undefined
      ? ['Publish a storyline, or start again with --examples:', `  npx --no storylines publish FILE --url ${url}`]
      : [
          'Start a session. Its answer lists the commands that you can send next:',
          `  ${curl} ${url}/v1/commands -H 'Content-Type: application/json' -d '${start}'`,
          'See what each session waits on:',
          `  npx --no storylines sessions --url ${url}`,
        ]),
    'Watch three branches join:',
    '  npx --no storylines demo',
  ];
}

/** `storylines serve`: both services on one port, until a signal. */
export async function run(options: Flags & { examples?: boolean }): Promise<number> {
  await serveUntilSignal(readConfig(options), [CommandModule, ProjectorModule], async (running) => {
    if (options.examples) await publishExamples(running.service.runtime.as({ roles: [], unrestricted: true }));
    printLines('', ...(await whatToTry(running)), '');
  });
  return 0;
}
