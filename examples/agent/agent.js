// A model talks a person through the visa storyline, in the terminal. See docs/mcp.md.
//   AGENT_URL=http://localhost:11434/v1 AGENT_MODEL=qwen3 node examples/agent/agent.js [DATA_DIR]
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import OpenAI from 'openai';
import { parse } from 'yaml';

const CLI = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));
const MOST_ROUNDS_IN_A_TURN = 12;

const { AGENT_URL, AGENT_MODEL, AGENT_API_KEY } = process.env;
if (!AGENT_URL || !AGENT_MODEL) throw new Error('Set AGENT_URL and AGENT_MODEL, and AGENT_API_KEY if it is needed.');
const openai = new OpenAI({ baseURL: AGENT_URL, apiKey: AGENT_API_KEY || 'none' });

async function connect(...flags) {
  const args = [CLI, 'mcp', '--data', process.argv[2] ?? '.storylines', ...flags];
  const client = new Client({ name: 'visa-agent', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  return client;
}

// Your own code publishes the storyline and starts the person's session.
const key = 'visa-agent-example';
const sessionId = randomUUID();
const operator = await connect();
for (const [name, args] of [
  ['create_storyline', { ...parse(readFileSync(new URL('../visa.yaml', import.meta.url), 'utf8')), key }],
  ['publish_storyline', { key }],
  ['start_session', { storyline: key, session_id: sessionId }],
]) {
  const { isError, content } = await operator.callTool({ name, arguments: args });
  if (isError) throw new Error(content[0].text);
}
await operator.close();

// The model gets that one session, and no authoring tools.
const mcp = await connect('--session', sessionId);
const getSession = () => mcp.callTool({ name: 'get_session' });
const tools = (await mcp.listTools()).tools
  .filter(({ name }) => name !== 'submit_input') // This model judges the criteria itself.
  .map(({ name, description, inputSchema }) => ({
    type: 'function',
    function: { name, description, parameters: inputSchema },
  }));
const messages = [
  {
    role: 'system',
    content: `You are a visa clerk. ${mcp.getInstructions()}\n\n${(await getSession()).content[0].text}`,
  },
];

/** A refusal, a made-up tool and broken JSON all go back to the model, which can then correct itself. */
async function runTool({ name, arguments: args }) {
  try {
    return (await mcp.callTool({ name, arguments: JSON.parse(args || '{}') })).content[0].text;
  } catch (error) {
    return error.message;
  }
}

async function answer(text) {
  messages.push({ role: 'user', content: text });
  for (let round = 0; round < MOST_ROUNDS_IN_A_TURN; round++) {
    const { message } = (await openai.chat.completions.create({ model: AGENT_MODEL, messages, tools })).choices[0];
    messages.push(message);
    if (!message.tool_calls?.length) return message.content;
    for (const call of message.tool_calls) {
      messages.push({ role: 'tool', tool_call_id: call.id, content: await runTool(call.function) });
    }
  }
  return 'Sorry, could you say that again?';
}

console.log('Clerk: Hello. Which of your visa documents shall we start with?');
let status = 'active';
for await (const line of createInterface({ input: process.stdin })) {
  console.log(`Clerk: ${await answer(line)}`);
  // The engine says when the application is complete. The model's word does not count.
  ({ status } = (await getSession()).structuredContent);
  if (status !== 'active') break;
}
console.log(`Session ${sessionId} is ${status}.`);
await mcp.close();
process.stdin.destroy();
