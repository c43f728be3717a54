import type { ErrorCode, YAMLError } from 'yaml';
import type { SyntaxFault } from './tree.js';

type Wording = Partial<Omit<SyntaxFault, 'offset'>>;

/** Our words, where the library's speak of its own internals or name no cure. */
const BY_CODE: Partial<Record<ErrorCode, Wording>> = {
  BAD_DQ_ESCAPE: { hint: 'Inside double quotes, write a backslash as two.' },
  MULTIPLE_DOCS: { message: 'A second document starts here.', hint: 'Keep one storyline in a file.' },
  NON_STRING_KEY: { message: 'This key is not plain text.', hint: 'Text that starts with "{" or "[" needs quotes.' },
  RESOURCE_EXHAUSTION: { message: 'This is nested too deeply to read.', hint: 'Flatten it.' },
  TAB_AS_INDENT: { message: 'This line is indented with a tab.', hint: 'Indent YAML with spaces.' },
};

/** What pasting from a chat or a web page leaves on a line. The parser only sees what follows from it. */
const BY_LINE: [RegExp, Wording][] = [
  [/^\s*```/, { message: 'This is a Markdown code fence.', hint: 'Remove the ``` lines around the storyline.' }],
  [/^\s*\/[/*]/, { message: 'JSON has no comments.', hint: 'Remove it, or write YAML, where "#" starts a comment.' }],
  [
    /^[ -]*[^\S \t]|:[^\S \t]/,
    { message: 'This line holds a no-break space or the like.', hint: 'Type its spaces again as plain ones.' },
  ],
];

export function explain({ code, message, pos: [offset] }: YAMLError, text: string): SyntaxFault {
  const isJson = /^\s*\{/.test(text);
  const line = text.slice(text.slice(0, offset).lastIndexOf('\n') + 1).split('\n', 1)[0] ?? '';
  return {
    offset,
    message: `${message.slice(0, 200)}.`,
    hint: isJson
      ? 'Look here and just before for a missing or extra comma, quote or bracket.'
      : 'Check the indentation. Text that holds ": " or starts with a symbol needs quotes around all of it.',
    ...BY_LINE.find(([pattern]) => pattern.test(line))?.[1],
    ...BY_CODE[code],
  };
}
