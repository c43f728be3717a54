import { StoreUnavailable, UnreadableStore } from './faults.js';

const DAMAGED = /^SQLITE_(CORRUPT|NOTADB)/;

const PASSING: [code: RegExp, advice: string][] = [
  [/^SQLITE_(BUSY|LOCKED|PROTOCOL)/, 'is locked by another process. Try again, or stop the process that holds it'],
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, 'cannot grow: the disk is full. Free some space; nothing acknowledged is lost'],
  [/^SQLITE_IOERR/, 'cannot be read or written: the disk is full or failing. Free some space, or check the disk'],
  [
    /^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS)/,
    'cannot be written. Give this user write access to the folder and its files, or choose another data folder',
  ],
  [/^(EEXIST|ENOTDIR|ENOENT)/, 'cannot be created: its path is not a folder. Choose another data folder'],
];

export function faultCode(error: unknown): string {
  return String((error as { code?: unknown }).code);
}

/** What to throw for an error of SQLite or the file system. A bug, such as bad SQL, comes back as it is. */
export function sqliteFault(error: unknown, file: string): Error {
  const code = faultCode(error);
  if (DAMAGED.test(code)) {
    return new UnreadableStore(`${file} is damaged or is not a Storylines database. Restore it from a backup.`, {
      cause: error,
    });
  }
  const advice = PASSING.find(([pattern]) => pattern.test(code))?.[1];
  return advice ? new StoreUnavailable(`${file} ${advice} (${code}).`, { cause: error }) : (error as Error);
}
