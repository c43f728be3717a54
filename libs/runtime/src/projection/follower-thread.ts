// Takes a busy projector's steps. It has its own connections, like a second projector.
import { getPriority, setPriority } from 'node:os';
import { workerData } from 'node:worker_threads';
import { answerOnSideThread } from '#database';
import { openEventStore } from '#event-store';
import { openReadModel } from '#read-model';
import { Graphs } from '../graphs.js';
import { Follower } from './follower.js';
import type { Assignment, Step } from './threaded-follower.js';

// Commands go first where cores are few. Only on Linux does a thread have a priority of its own.
if (process.platform === 'linux') setPriority(Math.min(getPriority() + 5, 19));

const { role, ...options } = workerData as Assignment;
const store = await openEventStore(options);
const readModel = await openReadModel(options);
const errors: Step['errors'] = [];
const log = { error: (fields: object, message: string): void => void errors.push([fields, message]) };
const follower = new Follower({ store, graphs: new Graphs(store), log }, readModel, role);

await answerOnSideThread(async (): Promise<Step> => ({ end: await follower.step(), errors: errors.splice(0) }));
// This also ends a step that waits for another process's lock.
await readModel.close();
await store.close();
