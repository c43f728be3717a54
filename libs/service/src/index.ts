export { secretOf } from './http/gate.js';
export { Api, TypedQuery } from './http/parameters.js';
export { Streams } from './http/streams.js';
export { runApp, serveUntilSignal } from './run.js';
export { Service } from './service.js';
export * from './setup.js';
export { type App, type RunningService, startService } from './start.js';
