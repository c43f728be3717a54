module.exports = globalThis.nodeRequire('@fastify/static');
