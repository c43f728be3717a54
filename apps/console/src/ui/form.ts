import type { SubmitEvent } from 'react';

/** A form's fields that are filled in. */
export type Fields = Record<string, string | undefined>;

export function submitting(act: (fields: Fields) => void): (event: SubmitEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    const entries = [...new FormData(event.currentTarget)].filter(([, value]) => value !== '');
    act(Object.fromEntries(entries) as Fields);
  };
}
