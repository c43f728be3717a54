import { Pool } from 'undici';
import { freePort } from '../../dist/tools/services/server.js';

/** A loopback address for a server, and the one HTTP client that loads every server. */
export async function newEndpoint() {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const url = `http://${address}`;
  const pool = new Pool(url, { connections: 256 });

  // `dispatch` makes no streams, which leaves more of a small machine to the server.
  const call = (request) =>
    new Promise((resolve, reject) => {
      const chunks = [];
      let status;
      pool.dispatch(request, {
        onRequestStart() {},
        onResponseStart: (_, code) => void (status = code),
        onResponseData: (_, chunk) => void chunks.push(chunk),
        onResponseError: (_, error) => reject(error),
        onResponseEnd() {
          const text = Buffer.concat(chunks).toString();
          if (status < 300) resolve(JSON.parse(text));
          else reject(new Error(`${request.path} answered ${status}: ${text}`));
        },
      });
    });

  return {
    port,
    address,
    url,
    get: (path) => call({ method: 'GET', path }),
    post: (path, json, headers) =>
      call({
        method: 'POST',
        path,
        headers: { 'content-type': 'application/json', ...headers },
        body: JSON.stringify(json),
      }),
  };
}
