/** A whole number with its sign, or any one character that is not spacing or punctuation. */
const PIECE = /(?:(?<![\p{Nd}a-z])-)?\p{Nd}+(?:[.,]\p{Nd}+)*|[^\p{P}\s]/gu;

export type QuoteCheck = (quote: string) => boolean;

/** Models change case, spacing and punctuation as they quote. They may not change a letter, or any part of a number. */
function essence(text: string): string {
  const pieces = text.normalize('NFC').toLowerCase().match(PIECE) ?? [];
  return ` ${pieces.join(' ').normalize('NFKC')} `;
}

export function hasWords(quote: string): boolean {
  return essence(quote).trim() !== '';
}

/** Tells whether a quote is in these messages. It may run on from one into the next. */
export function quoteCheck(messages: string[]): QuoteCheck {
  const said = essence(messages.join('\n'));
  return (quote) => said.includes(essence(quote));
}
