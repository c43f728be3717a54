module.exports = globalThis.nodeRequire('light-my-request');
