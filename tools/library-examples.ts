import { readFileSync } from 'node:fs';

interface Example {
  entryPoint: string;
  code: string;
  output: string;
}

/** The programs of docs/library.md with what they should print, pointed at a service that has the example storylines. */
export function libraryExamples(serviceUrl: string): Example[] {
  const page = readFileSync('docs/library.md', 'utf8').replaceAll('http://127.0.0.1:7700', serviceUrl);
  return [...page.matchAll(/```js\n(.*? from '(.*?)'.*?)```\s+```text\n(.*?)```/gs)].map(
    ([, code = '', entryPoint = '', output = '']) => ({ entryPoint, code, output }),
  );
}
