// The first step of every suite. All downloads happen here, because trials have no network.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { kafkaJars } from '../dist/tools/services/kafka-jars.js';
import { installPrograms } from '../dist/tools/services/programs.js';

if (!existsSync(join(import.meta.dirname, 'node_modules/.package-lock.json'))) {
  execFileSync('npm', ['ci'], { cwd: import.meta.dirname, stdio: ['ignore', 2, 2] });
}
installPrograms(['java', 'mvn', 'initdb']);
await kafkaJars();
