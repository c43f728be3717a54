import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ModelRequest {
  body: any;
  headers: IncomingHttpHeaders;
}

/** Gives the assistant's message, or nothing if it answers through `response` or never does. */
export type Reply = (request: ModelRequest, response: ServerResponse) => object | void | Promise<object | void>;

/** An OpenAI-compatible endpoint on loopback that answers as the test says. */
export async function startModel(reply: Reply = () => ({ content: '' })) {
  const server = createServer(async (incoming, response) => {
    const request = { body: await json(incoming), headers: incoming.headers };
    model.requests.push(request);
    const message = await model.reply(request, response);
    if (!message) return;
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ choices: [{ index: 0, message: { role: 'assistant', ...message } }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const model = {
    url,
    env: { JUDGE_MODEL: 'mock', JUDGE_URL: url },
    reply,
    requests: [] as ModelRequest[],
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  return model;
}

/** What the judge asked: each step's name and description, and the person's messages with the new one last. */
export function asked({ body }: ModelRequest) {
  const steps = [...(body.messages[0].content as string).matchAll(/^(step_\w+): (.*)$/gm)];
  const { earlier_messages = [], new_message } = JSON.parse(body.messages[1].content);
  return {
    steps: steps.map(([, name, text]) => ({ name: name!, ...JSON.parse(text!) })),
    messages: [...earlier_messages, new_message] as string[],
  };
}

/** A judge's model that takes a step's first exit once the messages it is shown hold every phrase listed for its label. */
export function clerk(needs: Record<string, string[]>) {
  return (request: ModelRequest) => {
    const { steps, messages } = asked(request);
    const findings = steps.map(({ name, about }) => {
      const phrases = needs[about] ?? [];
      if (!phrases.some((phrase) => messages.at(-1)!.includes(phrase))) return [name, null];
      const quotes = phrases.filter((phrase) => messages.some((text) => text.includes(phrase)));
      const met = quotes.length === phrases.length;
      const reason = met ? 'All is shown.' : 'More is needed.';
      return [name, { needs: about, quotes, reason, criteria_met: met, exit: met ? 'exit_1' : null, mentioned: true }];
    });
    return { content: JSON.stringify(Object.fromEntries(findings)) };
  };
}

export const VISA_CLERK = clerk({
  Passport: ['expires in 2036'],
  'Bank statement': ['three months', '9,000 euros'],
  'Invitation letter': ['invited by Maria'],
});
