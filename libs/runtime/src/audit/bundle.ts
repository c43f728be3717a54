import { z } from 'zod';
import { type Verification, VerifyQuerySchema } from '#api';
import { DEFAULT_LIMITS, type Graph, parse, Refusal, type Session } from '#engine';
import { FORMAT_VERSION, newerFormat } from '#event-store';
import type { Parts } from '../parts.js';
import { checkedGraph } from './checked-graph.js';
import { historyOf } from './history.js';
import { Verifier } from './verifier.js';

// A bundle is JSON Lines: a header with the storyline, a line for each record, and a last line that shows it is whole.

const FORMAT = 'storylines-audit';

const HeaderSchema = z.object({
  format: z.literal(FORMAT),
  v: z.int(),
  session_id: z.string(),
  storyline: z.object({ key: z.string(), version: z.int(), agent_name: z.string() }),
  graph: z.custom<Graph>().optional(),
});

const LineSchema = z.union([
  z.object({ revision: z.int(), hash: z.string(), record: z.custom<object>((value) => typeof value === 'object') }),
  z.object({ records: z.int() }),
]);

export async function* writeBundle({ store, graphs }: Parts, session: Session): AsyncGenerator<string> {
  const header: z.infer<typeof HeaderSchema> = {
    format: FORMAT,
    v: FORMAT_VERSION,
    session_id: session.id,
    storyline: { key: session.storyline, version: session.version, agent_name: session.agentName },
    graph: session.graphHash ? await graphs.load(session.graphHash) : undefined,
  };
  yield `${JSON.stringify(header)}\n`;
  let records = 0;
  for await (const page of historyOf(store, session.id)) {
    records += page.length;
    yield page
      .map(({ revision, hash, body }) => `{"revision":${revision},"hash":"${hash}","record":${body}}\n`)
      .join('');
  }
  yield `${JSON.stringify({ records })}\n`;
}

function readLine<T>(schema: z.ZodType<T>, line: string): T | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function startVerifying(firstLine: string, expect: string | undefined): Verifier {
  const header = readLine(HeaderSchema, firstLine);
  if (!header) {
    throw new Refusal(
      'invalid_request',
      'This is not an audit bundle: its first line is not the header that `storylines export` writes.',
    );
  }
  if (header.v > FORMAT_VERSION) throw newerFormat('The bundle', header.v, FORMAT_VERSION);
  const { key, version, agent_name } = header.storyline;
  return new Verifier(
    header.session_id,
    (start) =>
      Promise.resolve(
        start.storyline === key && start.version === version && start.agent_name === agent_name
          ? checkedGraph(header.graph, start.graph_hash)
          : "The header names another storyline than the session's first event does.",
      ),
    DEFAULT_LIMITS,
    parse(VerifyQuerySchema, { expect }).expect,
  );
}

/** Verifies an exported bundle, line by line, with no store. `expect` is a receipt, SEQ:HASH. */
export async function verifyBundle(
  lines: AsyncIterable<string> | Iterable<string>,
  expect?: string,
): Promise<Verification> {
  let verifier: Verifier | undefined;
  let [lineNumber, records] = [0, 0];
  let promised: number | undefined;
  for await (const untrimmed of lines) {
    lineNumber++;
    const text = untrimmed.trim();
    if (text === '') continue;
    if (!verifier) {
      verifier = startVerifying(text, expect);
      continue;
    }
    const line = readLine(LineSchema, text);
    if (!line) {
      const seq = verifier.session.seq + 1;
      if (verifier.isSound) verifier.report('record_unreadable', seq, `Line ${lineNumber} is not a record.`);
    } else if ('records' in line) {
      promised = line.records;
    } else {
      records++;
      await verifier.add({ revision: line.revision, hash: line.hash, body: JSON.stringify(line.record) });
    }
  }
  verifier ??= startVerifying('', expect);
  if (verifier.isSound && (promised !== records || records === 0)) {
    verifier.report(
      'history_cut_short',
      verifier.session.seq + 1,
      'The bundle is not whole: its last lines are missing.',
    );
  }
  return verifier.finish();
}
