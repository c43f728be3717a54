import { type Config, readConfig } from './config/read.js';
import { fail } from './failure.js';
import { type App, type RunningService, startService } from './start.js';

/**
 * Serves until SIGTERM or SIGINT, then shuts down cleanly. Further signals change nothing, since npm passes on
 * a Ctrl-C that the terminal has already sent.
 */
export async function serveUntilSignal(
  config: Config,
  apps: App[],
  onListening?: (running: RunningService) => Promise<void>,
): Promise<void> {
  const running = await startService(config, apps);
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  try {
    await onListening?.(running);
    running.service.log.info({ signal: await signalled }, 'Shutting down');
  } finally {
    await running.close();
  }
}

/** The whole of an app's main.ts. */
export async function runApp(app: App): Promise<void> {
  try {
    await serveUntilSignal(readConfig(), [app]);
  } catch (error) {
    fail(error);
  }
}
