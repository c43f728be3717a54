// A runtime in a process of its own. Its one argument is JSON: the store's `options`, the clock as `nowMs`, how many
// `sessions` to start, and `dieAtAppend`, the acknowledged append at which it gets SIGKILL, amid whatever it is doing.
import { openRuntime } from '#runtime';

const AT_ONCE = 1_000;
const { options, nowMs, sessions = 0, dieAtAppend } = JSON.parse(process.argv[2]);
const runtime = await openRuntime({ ...options, now: () => nowMs });

const append = runtime.store.append.bind(runtime.store);
let appends = 0;
runtime.store.append = async (stream, record) => {
  const isAppended = await append(stream, record);
  if (++appends === dieAtAppend) process.kill(process.pid, 'SIGKILL');
  return isAppended;
};
runtime.startProjector();
runtime.startWorkers();

const storylines = runtime.as({ roles: ['driver'] });
const start = (id) => storylines.send({ type: 'StartSession', storyline: 'wait', session_id: `s${id}` });
for (let from = 0; from < sessions; from += AT_ONCE) {
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, sessions - from) }, (_, index) => start(from + index)));
}
