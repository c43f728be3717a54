import type { z } from 'zod';
import { ENV_SCHEMAS } from '#service/setup';

const INTRODUCTION = `# Configuration

Both services and the CLI read these environment variables. The flags \`--data\`, \`--host\` and \`--port\` beat
\`STORYLINES_DATA\`, \`HOST\` and \`PORT\`. An empty variable counts as unset.

A process checks them all at start. It names each mistake, a misspelt \`STORYLINES_\` name included, and exits with 1.
Give every process that shares a store the same limits.
`;

function row([name, field]: [string, z.ZodType]): string {
  const fallback = String((field.safeParse(undefined).data as string | undefined) ?? '');
  return `| \`${name}\` | ${fallback && `\`${fallback}\``} | ${field.description} |`;
}

/** docs/configuration.md. */
export function configurationPage(): string {
  const sections = Object.entries(ENV_SCHEMAS).map(([heading, { shape }]) => {
    const rows = Object.entries<z.ZodType>(shape).map(row);
    return [`## ${heading}`, '', '| Variable | Default | Meaning |', '| --- | --- | --- |', ...rows, ''].join('\n');
  });
  return [INTRODUCTION, ...sections].join('\n');
}
