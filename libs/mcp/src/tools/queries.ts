import { z } from 'zod';
import { EventPageSchema, EventQuerySchema, SessionPageSchema, SessionQuerySchema } from '#api';
import { SessionId, ViewSchema } from '#engine';
import { historyText } from '../text/events.js';
import { sessionText } from '../text/session.js';
import { READS, type Tool, tool } from './tool.js';

/** Smaller than HTTP's page, to fit a model's context. */
const HISTORY_PAGE = 100;

export const SESSION_QUERY_TOOLS: Tool[] = [
  tool({
    name: 'get_session',
    title: 'Get a session',
    description: 'Shows what to do now: the tasks, the options with their arguments, and what each join waits for.',
    permission: 'read_sessions',
    annotations: READS,
    input: z.strictObject({ session_id: SessionId }),
    output: ViewSchema,
    run: ({ session_id }, { storylines }) => storylines.getSession(session_id),
    text: sessionText,
  }),
  tool({
    name: 'get_history',
    title: "Get a session's history",
    description: "Gives the session's events, oldest first: who did what, when and why.",
    permission: 'read_sessions',
    annotations: READS,
    input: z.strictObject({
      session_id: SessionId,
      ...EventQuerySchema.shape,
      limit: EventQuerySchema.shape.limit.describe(`The default is ${HISTORY_PAGE}.`),
    }),
    output: EventPageSchema,
    run: ({ session_id, after, limit = HISTORY_PAGE }, { storylines }) =>
      storylines.getEvents(session_id, { after, limit }),
    text: historyText,
  }),
];

export const LIST_SESSIONS_TOOL = tool({
  name: 'list_sessions',
  title: 'List sessions',
  description: 'Finds sessions, newest first. The list may lag a moment behind; get_session never does.',
  permission: 'read_sessions',
  annotations: READS,
  input: SessionQuerySchema,
  output: SessionPageSchema,
  run: (query, { storylines }) => storylines.listSessions(query),
});
