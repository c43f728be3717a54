import { useEffect, useId, useRef, type ReactNode } from 'react';
import type { Accepted } from '#api';
import type { CommandInput } from '#engine';
import { submitting, type Fields } from '../ui/form.js';
import { Problem } from '../ui/Notice.js';
import { useCommand } from './useCommand.js';

/** A command that waits for the rest of its fields, and for a yes. */
export interface Prompt {
  title: string;
  confirm: string;
  isDestructive?: boolean;
  body: ReactNode;
  command: (fields: Fields) => CommandInput;
}

export function CommandDialog(props: {
  prompt: Prompt;
  onClose: () => void;
  onAccepted?: (answer: Accepted) => void;
}): ReactNode {
  const { title, confirm, isDestructive, body, command } = props.prompt;
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const sending = useCommand();
  useEffect(() => dialog.current?.showModal(), []);

  // Closing it before it is removed gives the focus back to the button that opened it.
  const close = (): void => {
    dialog.current?.close();
    props.onClose();
  };
  const onSuccess = (answer: Accepted): void => {
    close();
    props.onAccepted?.(answer);
  };
  const send = (fields: Fields): void => {
    if (!sending.isPending) sending.mutate(() => command(fields), { onSuccess });
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={props.onClose}>
      <form className="stack" onSubmit={submitting(send)}>
        <h2 id={titleId}>{title}</h2>
        {body}
        <Problem error={sending.error} />
        <div className="actions end">
          <button type="button" onClick={close}>
            Close
          </button>
          <button className={isDestructive ? 'primary danger' : 'primary'} aria-disabled={sending.isPending}>
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
