// Each interface, opened on a data folder, with the methods that it has. `pids` are the processes that do its work.
import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { descendants } from '../harness/processes.js';
import { publish } from '../ours/graphs.js';
import { CLI, serve } from '../ours/serve.js';
import { openCli } from './cli.js';

const SHARED_METHODS = ['getSession', 'getEvents', 'listSessions', 'statistics', 'replay', 'timeline', 'verify'];

function methodsOf(storylines) {
  return {
    ...Object.fromEntries(
      [...SHARED_METHODS, 'send', 'validate', 'erase', 'rebuild'].map((name) => [
        name,
        storylines[name].bind(storylines),
      ]),
    ),
    sendMinimal: (command) => storylines.send(command, { minimal: true }),
    publish: (storyline) => publish(storylines, storyline),
    export: (id, query) => text(storylines.export(id, query)),
    async verifyAll() {
      for await (const { ok, session_id } of storylines.verifyAll()) assert(ok, `${session_id} does not verify.`);
    },
    staysUp: true,
  };
}

async function openHttp(settings) {
  const { client, pid, close } = await serve(settings);
  return { ...methodsOf(client), pids: () => [pid], close };
}

async function openInProcess({ folder }) {
  const { openStorylines } = await import('../../dist/libs/runtime/src/public.js');
  const storylines = await openStorylines({ dataDir: folder });
  return { ...methodsOf(storylines), pids: () => [process.pid], close: () => storylines.close() };
}

async function openKafka(settings) {
  const { serveOnKafka } = await import('../ours/kafka-caller.js');
  const { server, send } = await serveOnKafka(settings);
  return { send, sendMinimal: send, staysUp: true, pids: () => [server.pid], close: server.close };
}

const COMMAND_TOOLS = {
  StartSession: 'start_session',
  EnterBranch: 'enter_branch',
  TakeExit: 'take_exit',
  SetData: 'set_data',
};

async function openMcp({ folder, serverFlags }) {
  const { Client } = await import('@modelcontextprotocol/client');
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  const client = new Client({ name: 'bench', version: '1' });
  const args = [...serverFlags, CLI, 'mcp', '--data', folder];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  async function call(name, input) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    assert(!isError, content[0].text);
    return structuredContent;
  }
  const authoring = {
    createStoryline: (storyline) => call('create_storyline', storyline),
    publish: (key) => call('publish_storyline', { key }),
  };
  return {
    send: ({ type, ...fields }) => call(COMMAND_TOOLS[type], fields),
    validate: (request) => call('validate_storyline', request),
    publish: (storyline) => publish(authoring, storyline),
    getSession: (session_id) => call('get_session', { session_id }),
    getEvents: (session_id, query) => call('get_history', { session_id, ...query }),
    listSessions: (query) => call('list_sessions', query),
    staysUp: true,
    pids: descendants,
    close: () => client.close(),
  };
}

/** Kafka is first: on a folder that the others had filled, it would begin by publishing all their events. */
export const INTERFACES = {
  kafka: { title: 'Kafka', open: openKafka },
  http: { title: 'HTTP', open: openHttp },
  mcp: { title: 'MCP', open: openMcp },
  cli: { title: 'CLI', open: openCli },
  'in-process': { title: 'In process', open: openInProcess },
};
