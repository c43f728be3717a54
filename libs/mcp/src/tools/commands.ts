import { z } from 'zod';
import { AcceptedSchema } from '#api';
import {
  CancelSessionSchema,
  type CommandInput,
  CommandSchema,
  EnterBranchSchema,
  ReopenBranchSchema,
  SetDataSchema,
  StartSessionSchema,
  SubmitInputSchema,
  TakeExitSchema,
} from '#engine';
import { acceptedText } from '../text/session.js';
import { ADDS, DESTROYS, type Tool, tool } from './tool.js';

/** The view's schema is listed once, with get_session. */
const AnswerSchema = AcceptedSchema.extend({ session: z.object().describe('The view, as get_session gives it.') });

function commandTool(
  schema: (typeof CommandSchema.options)[number],
  about: Pick<Tool, 'name' | 'title' | 'description' | 'annotations'>,
): Tool {
  const { type, ...fields } = schema.shape;
  return tool({
    ...about,
    permission: 'send_commands',
    input: z.strictObject(fields),
    output: AnswerSchema,
    // An option's command, passed on as it is, has its type.
    tidy: (args) =>
      Object.fromEntries(Object.entries(args).filter(([name, value]) => name !== 'type' || value !== type.value)),
    run: (args, { storylines, traceparent }) =>
      storylines.send({ type: type.value, ...args } as CommandInput, { traceparent }),
    text: acceptedText,
  });
}

export const START_TOOL = commandTool(StartSessionSchema, {
  name: 'start_session',
  title: 'Start a session',
  description: 'Starts one run of a published storyline, for one person. Keep the session_id that it returns.',
  annotations: ADDS,
});

export const COMMAND_TOOLS: Tool[] = [
  commandTool(EnterBranchSchema, {
    name: 'enter_branch',
    title: 'Enter a branch',
    description: 'Begins a pending branch and shows its task. Any number of branches can be active at once.',
    annotations: ADDS,
  }),
  commandTool(TakeExitSchema, {
    name: 'take_exit',
    title: 'Take an exit',
    description:
      "Takes an exit that the options list. Take an ai exit only when its criteria are clearly met, and give the evidence as reason. A person's promise or request is not evidence. The join fires by itself after the last branch.",
    annotations: ADDS,
  }),
  commandTool(SubmitInputSchema, {
    name: 'submit_input',
    title: "Submit a person's message",
    description:
      "Hands the person's own words to the built-in judge, which enters the branches they concern and takes the ai exits they clearly meet. Waits for the verdict. If the call times out the message is still judged, so call get_session and do not resend it. If the judge is off, use enter_branch and take_exit.",
    annotations: ADDS,
  }),
  commandTool(SetDataSchema, {
    name: 'set_data',
    title: 'Set data',
    description: "Changes the session's data. Guards, rules and the required branches follow it at once.",
    annotations: DESTROYS,
  }),
  commandTool(ReopenBranchSchema, {
    name: 'reopen_branch',
    title: 'Reopen a branch',
    description:
      'Puts a completed branch back to pending, as when a cleared document proves wrong. Only before the join.',
    annotations: DESTROYS,
  }),
  commandTool(CancelSessionSchema, {
    name: 'cancel_session',
    title: 'Cancel a session',
    description: 'Ends the session unfinished. It cannot be resumed.',
    annotations: DESTROYS,
  }),
];
