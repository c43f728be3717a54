import type { ReactNode } from 'react';
import type { Option } from '#engine';
import { Badge } from '../ui/State.js';
import type { Prompt } from './CommandDialog.js';

const REASON = (
  <label>
    Reason <small>optional, kept in the history</small>
    <input name="reason" autoComplete="off" />
  </label>
);

function dataField(hint: string, required = false): ReactNode {
  return (
    <label>
      Data <small>{hint}</small>
      <textarea name="data" rows={4} placeholder='{ "name": "value" }' spellCheck={false} required={required} />
    </label>
  );
}

/** The service checks the rest: that it is an object, and may be written. */
function dataOf(text: string | undefined): Record<string, unknown> | undefined {
  try {
    return text?.trim() ? (JSON.parse(text) as Record<string, unknown>) : undefined;
  } catch (cause) {
    throw new Error(`The data is not JSON: ${(cause as Error).message}.`, { cause });
  }
}

export function startPrompt(storyline: string, version: number, expressions: string[]): Prompt {
  return {
    title: `Start a session on version ${version}`,
    confirm: 'Start',
    body: (
      <>
        <label>
          Subject <small>optional, who it is about</small>
          <input name="subject" autoComplete="off" />
        </label>
        {dataField('optional, a JSON object')}
        {expressions.length > 0 && (
          <p className="muted">
            Its branches depend on:
            <code className="block">{expressions.join('\n')}</code>
          </p>
        )}
      </>
    ),
    command: ({ subject, data }) => ({ type: 'StartSession', storyline, subject, data: dataOf(data) }),
  };
}

export function exitPrompt(session_id: string, option: Option): Prompt {
  const { label, ai_criteria, when, holds, roles, command } = option;
  return {
    title: `Take the exit “${label}”`,
    confirm: 'Take exit',
    body: (
      <>
        {command.type === 'TakeExit' && (
          <p>
            From <code>{command.node}</code>
            {command.branch && (
              <>
                {' '}
                in the branch <code>{command.branch}</code>
              </>
            )}
          </p>
        )}
        {ai_criteria && <p className="prose muted">{ai_criteria}</p>}
        {when && (
          <p>
            <Badge state={holds ? 'completed' : 'warning'}>{holds ? 'Its guard holds' : 'Its guard is not met'}</Badge>
            {!holds && <span className="muted"> Send data that makes it true.</span>}
            <code className="block">{when}</code>
          </p>
        )}
        {roles && <p>It needs a key with the role {roles.join(' or ')}.</p>}
        {REASON}
        {dataField('optional, a JSON Merge Patch that is applied first')}
      </>
    ),
    command: ({ reason, data }) => ({ ...command, session_id, reason, data: dataOf(data) }),
  };
}

export function reopenPrompt(session_id: string, branch: string, visit: number | undefined): Prompt {
  return {
    title: `Reopen the branch “${branch}”`,
    confirm: 'Reopen',
    body: (
      <>
        <p className="muted">It goes back to pending, and the join waits for it again.</p>
        {REASON}
      </>
    ),
    command: ({ reason }) => ({ type: 'ReopenBranch', session_id, branch, visit, reason }),
  };
}

export function setDataPrompt(session_id: string): Prompt {
  return {
    title: 'Set data',
    confirm: 'Set data',
    body: (
      <>
        {dataField('a JSON Merge Patch: null removes a key', true)}
        {REASON}
      </>
    ),
    command: ({ reason, data }) => ({ type: 'SetData', session_id, reason, data: dataOf(data) ?? {} }),
  };
}

export function cancelPrompt(session_id: string): Prompt {
  return {
    title: 'Cancel this session?',
    confirm: 'Cancel session',
    isDestructive: true,
    body: (
      <>
        <p className="muted">It ends for good, and every unfinished branch is cancelled. Its history is kept.</p>
        {REASON}
      </>
    ),
    command: ({ reason }) => ({ type: 'CancelSession', session_id, reason }),
  };
}
