// What a process needs to open the store, with no web server in it.
export { type Config, ENV_SCHEMAS, type Flags, readConfig } from './config/read.js';
export { createLog } from './log.js';
export { openConfiguredRuntime } from './open-runtime.js';
