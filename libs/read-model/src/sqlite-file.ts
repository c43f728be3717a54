import { rmSync, statSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { openSqlite, type Schema } from '#database';

export interface OpenFile {
  db: Database;
  inode: number | undefined;
}

export function isDamage(error: unknown): boolean {
  const { code, cause } = error as { code?: unknown; cause?: unknown };
  return /^SQLITE_(CORRUPT|NOTADB)/.test(String(code)) || (cause !== undefined && isDamage(cause));
}

/** Opens the file, or an empty one in its place if it is damaged or has an older layout. */
export async function openDisposable(path: string, schema: Schema): Promise<OpenFile> {
  const open = async (): Promise<OpenFile> => ({ db: await openSqlite(path, schema, 'NORMAL'), inode: inodeOf(path) });
  const found = inodeOf(path);
  try {
    const file = await open();
    if (file.db.pragma('user_version', { simple: true }) === schema.version) return file;
    discard(file);
  } catch (error) {
    if (!isDamage(error)) throw error;
    remove(path, found);
  }
  return open();
}

/** Another process or thread met damage, and has put a new file in this one's place. */
export function isReplaced({ db, inode }: OpenFile): boolean {
  return (inodeOf(db.name) ?? inode) !== inode;
}

export function discard({ db, inode }: OpenFile): void {
  if (!db.open) return;
  remove(db.name, inode);
  db.close();
}

/** Another process may have met the same damage first, and its new file must stay. */
function remove(path: string, inode: number | undefined): void {
  if (inodeOf(path) !== inode) return;
  for (const suffix of ['-wal', '-shm', '']) rmSync(path + suffix, { force: true });
}

function inodeOf(path: string): number | undefined {
  try {
    return statSync(path).ino;
  } catch {
    return undefined;
  }
}
