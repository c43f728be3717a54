// One virtual object for each session.
import { createServer } from 'node:http2';
import { advance } from './own-join.js';

// Restate's SDK needs this, which came with Node 22.
Promise.withResolvers ??= () => {
  let resolve, reject;
  const promise = new Promise((...settle) => ([resolve, reject] = settle));
  return { promise, resolve, reject };
};
const { createEndpointHandler, handlers, object } = await import('@restatedev/restate-sdk');

const visa = object({
  name: 'visa',
  handlers: {
    async step(context, step) {
      const state = advance(await context.get('state'), step);
      context.set('state', state);
      return state;
    },
    read: handlers.object.shared((context) => context.get('state')),
  },
});

createServer(createEndpointHandler({ services: [visa] })).listen(Number(process.argv[2]), '127.0.0.1');
