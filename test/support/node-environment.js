import { createRequire } from 'node:module';
import { TestEnvironment } from 'jest-environment-node';

/** Lends Node's own `require` to the shims, for packages that require an ES module, which jest's cannot on Node 20. */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.nodeRequire = createRequire(import.meta.url);
  }
}
