import { useQuery } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { paths } from '../paths.js';
import { statusQuery, storedKey, switchKey } from '../service.js';
import { duration } from '../ui/format.js';
import { Badge } from '../ui/State.js';
import logo from './logo.svg';

const SECTIONS = [
  { name: 'Overview', href: paths.overview(), covers: /^\/$/ },
  { name: 'Storylines', href: paths.storylines, covers: /^\/(storylines|new)/ },
  { name: 'Sessions', href: paths.sessions(), covers: /^\/sessions/ },
];

const NOTABLE_LAG_MS = 2000;

export function TopBar(): ReactNode {
  const [path] = useLocation();
  const { data: status, error } = useQuery(statusQuery);
  return (
    <header className="top-bar">
      <span className="brand">
        <img src={logo} alt="" /> <span className="wide-only">Storylines</span>
      </span>
      <nav aria-label="Sections">
        {SECTIONS.map(({ name, href, covers }) => (
          <Link key={name} href={href} aria-current={covers.test(path) ? 'page' : undefined}>
            {name}
          </Link>
        ))}
      </nav>
      <span className="end" role="status">
        {error && <Badge state="error">Not connected. Trying again…</Badge>}
        {!error && status && status.lag_ms > NOTABLE_LAG_MS && (
          <Badge state="warning">Lists are {duration(status.lag_ms)} behind</Badge>
        )}
      </span>
      {storedKey && (
        <button className="quiet" aria-label="Forget the key" onClick={() => switchKey(undefined)}>
          <KeyRound aria-hidden /> <span className="wide-only">Forget the key</span>
        </button>
      )}
    </header>
  );
}
