import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { clientWith, storedKey, switchKey } from '../service.js';
import { submitting } from '../ui/form.js';
import { Problem } from '../ui/Notice.js';
import logo from './logo.svg';

export function KeyPrompt(): ReactNode {
  const check = useMutation({
    mutationFn: (key: string) => clientWith(key).status(),
    onSuccess: (_, key) => switchKey(key),
  });
  return (
    <main className="key-prompt">
      <title>API key · Storylines</title>
      <form className="card stack" onSubmit={submitting(({ key = '' }) => check.mutate(key.trim()))}>
        <h1 className="brand">
          <img src={logo} alt="" /> Storylines
        </h1>
        <p>{storedKey ? 'Your key is no longer accepted. Enter another.' : 'This service needs an API key.'}</p>
        <label>
          API key
          <input name="key" type="password" autoComplete="off" required autoFocus />
        </label>
        <Problem error={check.error} />
        <button className="primary" disabled={check.isPending}>
          Continue
        </button>
        <p className="muted">
          It is kept in this tab until you close it. An administrator makes keys with <code>storylines keys</code>.
        </p>
      </form>
    </main>
  );
}
