import type { Refused } from '#api';
import { reportText } from './report.js';
import { sessionText } from './session.js';

export function refusalText({ code, detail, session, validation }: Refused): string {
  const lines = [`Refused (${code}): ${detail}`];
  if (validation) lines.push(reportText(validation));
  if (session) lines.push(sessionText(session));
  return lines.join('\n');
}
