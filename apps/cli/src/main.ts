#!/usr/bin/env node
import { Command, Option } from 'commander';
import { fail } from '#service/failure';
import { VERSION } from '#package';

/** A command's module. `run` takes the command's arguments and then its options, and gives the exit status. */
interface Runnable {
  run(...parameters: unknown[]): Promise<number>;
}

/** Only the command that runs is loaded, so that `--help` and `validate` wait for no server or database code. */
function lazily(load: () => Promise<Runnable>): (...parameters: unknown[]) => Promise<void> {
  return async (...parameters) => {
    process.exitCode = await (await load()).run(...parameters);
  };
}

const DATA = ['--data <dir>', 'the data folder (default: STORYLINES_DATA, else ./.storylines)'] as const;
const JSON_OUTPUT = ['--json', 'print JSON'] as const;

/** For a command that works on a store, directly or through a service. */
function onStore(command: Command): Command {
  const url = command.createOption('--url <url>', 'a running service, with its API key in STORYLINES_KEY');
  return command.option(...DATA).addOption(url.conflicts('data'));
}

const program = new Command('storylines')
  .description('Workflows for AI agents, with AND-joins that cannot be bypassed.')
  .version(VERSION)
  .enablePositionalOptions();

program
  .command('serve')
  .description('run the command service and the projector in one process')
  .option('--port <n>', 'the port (default: PORT, else 7700)')
  .option('--host <address>', 'the address (default: HOST, else 127.0.0.1)')
  .option(...DATA)
  .option('--examples', 'publish the example storylines that are not there yet')
  .action(lazily(() => import('./commands/serve.js')));

onStore(program.command('mcp'))
  .description('serve MCP on standard input and output')
  .option('--driving', 'for an agent that faces the public: no authoring, and only its own sessions')
  .option('--session <id>', 'driving mode, pinned to this session')
  .addOption(new Option('--roles <roles>', "the client's roles, with commas; a key brings its own").conflicts('url'))
  .addOption(new Option('--agent-name <name>', "only this agent's storylines and their sessions").conflicts('url'))
  .action(lazily(() => import('./commands/mcp.js')));

program
  .command('demo')
  .description('walk a visa application through a temporary service')
  .action(lazily(() => import('./commands/demo.js')));

program
  .command('validate <file>')
  .description('check a JSON or YAML storyline; exit with 1 if it has errors')
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/validate.js')));

program
  .command('diagram <file>')
  .description('draw a storyline as a Mermaid flowchart')
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/diagram.js')));

onStore(program.command('publish <file>'))
  .description('save a storyline and give it to new sessions')
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/publish.js')));

onStore(program.command('sessions [session_id]'))
  .description('list sessions, newest first, or show one')
  .option('--storyline <key>', 'only of this storyline')
  .option('--version <n>', 'only on this version')
  .option('--status <status>', 'active, completed, aborted, cancelled or erased')
  .option('--subject <subject>', 'only about this subject')
  .option('--node <key>', 'only those that stand on this node')
  .option('--waiting-on <branch>', 'only those that wait on this branch')
  .option('--idle-since <time>', 'only active ones that have not changed since this ISO 8601 time')
  .option('--limit <n>', 'the most to list (default: 50)')
  .option('--cursor <cursor>', 'go on after an earlier page')
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/sessions.js')));

onStore(program.command('replay <session_id>'))
  .description('show a session as it was, from its events alone')
  .option('--seq <n>', 'after this event')
  .option('--at <time>', 'at this ISO 8601 time')
  .addOption(program.createOption('--timeline', 'tell who did what, when and why').conflicts(['seq', 'at']))
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/replay.js')));

onStore(program.command('verify [session_id_or_file]'))
  .description('check that a history, stored or exported, is intact; exit with 1 if not')
  .option('--expect <seq:hash>', 'a receipt that the history must still hold')
  .addOption(program.createOption('--all', 'check every stored session').conflicts('expect'))
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/verify.js')));

onStore(program.command('export <session_id>'))
  .description("print a session's history, for `verify` or for a spreadsheet")
  .option('--format <format>', 'jsonl (the default) or csv')
  .action(lazily(() => import('./commands/export.js')));

onStore(program.command('rebuild'))
  .description('make the read model again from the log, while queries go on')
  .action(lazily(() => import('./commands/rebuild.js')));

onStore(program.command('erase [session_id]'))
  .description("remove a session's content for good")
  .option('--subject <subject>', 'every session about this subject')
  .option('--yes', 'do not ask first')
  .action(lazily(() => import('./commands/erase.js')));

program
  .command('backup <dir>')
  .description('copy the embedded store, while it is in use, to a new data folder')
  .option(...DATA)
  .action(lazily(() => import('./commands/backup.js')));

const keys = program.command('keys').description('make, list and revoke API keys');

onStore(keys.command('create <name>'))
  .description('make a key and print its secret, once')
  .requiredOption('--roles <roles>', 'author, driver, auditor, admin, or any that a storyline names; with commas')
  .option('--agent-name <name>', "limit it to this agent's storylines and their sessions")
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/keys-create.js')));

onStore(keys.command('list'))
  .description('list keys, without their secrets')
  .option(...JSON_OUTPUT)
  .action(lazily(() => import('./commands/keys-list.js')));

onStore(keys.command('revoke <name>'))
  .description('revoke a key in every process')
  .action(lazily(() => import('./commands/keys-revoke.js')));

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error);
  process.exit();
});

await program.parseAsync().catch(fail);
