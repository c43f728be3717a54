import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { ACCESS_ROLES } from '#api';
import type { Client } from '#client';
import { Key, Name, parse, SessionId } from '#engine';
import { serveMcpOverStdio } from '#mcp';
import { type Caller, can } from '#runtime';
import { OperatorError } from '#service/failure';
import { createLog } from '#service/setup';
import { type StoreOptions, withStorylines } from '../connect.js';
import { printNote } from '../print.js';

type Options = StoreOptions & { driving?: boolean; session?: string; roles?: string; agentName?: string };

const FlagsSchema = z.object({ session: SessionId.optional(), roles: z.array(Key), agentName: Name.optional() });

function canHoldData(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return dirname(folder) !== folder;
  } catch {
    return false;
  }
}

/** Desktop clients start their servers in "/", or in another folder that is no place for the default one. */
function dataFolder({ data, url }: Options): string | undefined {
  if (data || url || process.env.STORYLINES_DATA || canHoldData(resolve())) return data;
  const folder = join(homedir(), '.storylines');
  printNote(`Storylines keeps its data in ${folder}. Choose another folder with --data.`);
  return folder;
}

/** As with a key, access roles narrow what the client may do. With none of them it may use every tool. */
function operatorsCaller({ roles, agentName }: z.output<typeof FlagsSchema>): Caller {
  return { roles, agentName, unrestricted: !ACCESS_ROLES.some((role) => roles.includes(role)) };
}

async function keysCaller(client: Client): Promise<Caller> {
  const { roles, keys } = await client.status();
  return { roles, unrestricted: !keys };
}

/** `storylines mcp`. Standard output carries only the protocol. It ends when standard input closes, or on a signal. */
export async function run(options: Options): Promise<number> {
  const flags = parse(FlagsSchema, { ...options, roles: options.roles?.split(',').map((role) => role.trim()) ?? [] });
  if (/\/mcp(\/driving(\/.*)?)?\/?$/.test(URL.parse(options.url ?? '')?.pathname ?? '')) {
    throw new OperatorError("--url takes the service's own address, such as http://127.0.0.1:7700, without /mcp.");
  }
  const driving = options.driving || flags.session !== undefined ? { sessionId: flags.session } : undefined;
  const data = dataFolder(options);
  const embedded = operatorsCaller(flags);
  const stop = new AbortController();
  process.on('SIGTERM', () => stop.abort()).on('SIGINT', () => stop.abort());

  await withStorylines({ ...options, data }, { creates: true, caller: embedded }, async (storylines, runtime) => {
    const log = createLog('error');
    const caller = runtime ? embedded : await keysCaller(storylines as Client);
    runtime?.startProjector();
    runtime?.startWorkers();
    await serveMcpOverStdio(
      {
        storylines,
        can: (permission) => can(caller, permission),
        driving,
        onError: (err) => log.error({ err }, 'An MCP tool failed'),
      },
      stop.signal,
    );
  });
  return 0;
}
