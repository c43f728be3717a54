import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Every outside program that the tests run, with the Debian package that holds it. */
const DEBIAN_PACKAGES = {
  java: 'default-jre-headless',
  mvn: 'maven',
  initdb: 'postgresql',
  kcat: 'kcat',
  openssl: 'openssl',
  caddy: 'caddy',
  chromium: 'chromium',
} as const;

type Program = keyof typeof DEBIAN_PACKAGES;

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export const isRoot = process.getuid?.() === 0;

/** The full path of a program. Throws with the command that installs it. */
export function programPath(program: Program): string {
  const path = find(program);
  if (path === undefined) throw missing([program]);
  return path;
}

/** Installs what is missing where that needs no password, and otherwise throws with the command to run. */
export function installPrograms(programs = Object.keys(DEBIAN_PACKAGES) as Program[]): void {
  const absent = programs.filter((program) => find(program) === undefined);
  if (absent.length === 0) return;
  const aptGet = findIn(pathFolders(), 'apt-get');
  if (!isRoot || aptGet === undefined) throw missing(absent);

  console.log(`Installing ${packagesOf(absent).join(', ')}`);
  const options = { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } } as const;
  execFileSync(aptGet, ['update', '-qq'], options);
  execFileSync(aptGet, ['install', '-qq', '--no-install-recommends', ...packagesOf(absent)], options);
}

function missing(programs: Program[]): Error {
  return new Error(
    `Not found: ${programs.join(', ')}. On Debian or Ubuntu run: sudo apt-get install ${packagesOf(programs).join(' ')}`,
  );
}

function packagesOf(programs: Program[]): string[] {
  return programs.map((program) => DEBIAN_PACKAGES[program]);
}

function find(program: Program): string | undefined {
  return findIn([...pathFolders(), ...(program === 'initdb' ? postgresFolders() : [])], program);
}

function findIn(folders: string[], name: string): string | undefined {
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter);
}

/** Most systems keep PostgreSQL's server programs off the PATH. */
function postgresFolders(): string[] {
  const pgConfig = findIn(pathFolders(), 'pg_config');
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  return [
    ...(pgConfig === undefined ? [] : [execFileSync(pgConfig, ['--bindir'], { encoding: 'utf8' }).trim()]),
    ...versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
  ];
}
