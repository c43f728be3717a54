import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';

/** better-sqlite3's installer looks here first, so it is compiled once for each version of Node. */
const PREBUILDS = resolve('.cache/prebuilds');
const SQLITE_BINARY = 'build/Release/better_sqlite3.node';

/** The environment of a user of this Node, without what `npm run` has added for the checkout. */
function environmentFor(node: string): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_/.test(name));
  const path = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const prefix = dirname(dirname(node));
  return {
    ...Object.fromEntries(inherited),
    PATH: [dirname(node), ...path].join(delimiter),
    npm_config_better_sqlite3_local_prebuilds: PREBUILDS,
    ...(existsSync(join(prefix, 'include/node/node.h')) && { npm_config_nodedir: prefix }),
  };
}

/** Someone else's project, outside the checkout. */
export class Project {
  private constructor(
    readonly folder: string,
    readonly env: Record<string, string>,
  ) {}

  static async create(node: string): Promise<Project> {
    const project = new Project(await mkdtemp(join(tmpdir(), 'storylines-user-')), environmentFor(node));
    await project.write('package.json', JSON.stringify({ private: true, type: 'module' }));
    return project;
  }

  get cli(): string {
    return join(this.folder, 'node_modules/.bin/storylines');
  }

  /** Gives what the program printed, or throws with all of its output. */
  async run(program: string, ...args: string[]): Promise<string> {
    try {
      return (await promisify(execFile)(program, args, { cwd: this.folder, env: this.env })).stdout;
    } catch (error) {
      const { message, stdout } = error as Error & { stdout: string };
      throw new Error(`${message}\n${stdout}`, { cause: error });
    }
  }

  write(name: string, text: string): Promise<void> {
    return writeFile(join(this.folder, name), text);
  }

  async install(source: string): Promise<void> {
    await this.run('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
    const sqlite = join(this.folder, 'node_modules/better-sqlite3');
    const { version } = JSON.parse(await readFile(join(sqlite, 'package.json'), 'utf8')) as { version: string };
    const target = await this.run('node', '-p', '[process.versions.modules, process.platform, process.arch].join("-")');
    const prebuild = join(PREBUILDS, `better-sqlite3-v${version}-node-v${target.trim()}.tar.gz`);
    await mkdir(PREBUILDS, { recursive: true });
    if (!existsSync(prebuild)) await this.run('tar', '-czf', prebuild, '-C', sqlite, SQLITE_BINARY);
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}
