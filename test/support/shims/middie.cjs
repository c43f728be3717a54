module.exports = globalThis.nodeRequire('@fastify/middie');
