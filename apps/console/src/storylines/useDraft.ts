import { useState } from 'react';

interface Draft {
  text: string;
  setText: (text: string) => void;
  discard: () => void;
}

/** Text that outlives a reload and a visit to another page, until it is discarded or the tab is closed. */
export function useDraft(name: string, original: string): Draft {
  const item = `storylines.draft.${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(item) ?? original);
  return {
    text,
    setText: (changed) => {
      setText(changed);
      sessionStorage.setItem(item, changed);
    },
    discard: () => {
      setText(original);
      sessionStorage.removeItem(item);
    },
  };
}
