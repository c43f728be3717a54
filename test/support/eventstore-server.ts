import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { EventStoreLog, sizeOf, type LoggedEvent, type ProposedEvent } from './eventstore-log.js';

const generated = (name: string) => createRequire(import.meta.url)(`@eventstore/db-client/generated/${name}.js`);
const { AppendResp, ReadResp } = generated('streams_pb');
const { Empty, StreamIdentifier, UUID } = generated('shared_pb');
const { SupportedMethod, SupportedMethods } = generated('serverfeatures_pb');

const BACKWARDS = 1;

export type EventStoreServer = Awaited<ReturnType<typeof startEventStoreServer>>;

/**
 * A stand-in for EventStoreDB that the real client can talk to. It runs in the caller's process, so start a child
 * that uses it with `spawn` or `execFile`, never with their blocking forms.
 */
export async function startEventStoreServer() {
  const log = new EventStoreLog();
  const state = {
    maxAppendBytes: 1024 * 1024,
    /** `busy` refuses every call, `silent` answers none, and `lost-answer` appends and then fails. */
    fault: undefined as 'busy' | 'silent' | 'lost-answer' | undefined,
    calls: 0,
    eventsSent: 0,
  };

  function append(call: any, answer: (error: object | null, response?: unknown) => void) {
    state.calls++;
    const requests: any[] = [];
    call.on('data', (request: unknown) => requests.push(request));
    call.on('end', () => {
      if (call.cancelled || state.fault === 'silent') return;
      if (state.fault === 'busy') return answer(BUSY);
      const options = requests[0].getOptions();
      const events = requests.slice(1).map((request) => toProposed(request.getProposedMessage()));
      if (events.reduce((bytes, event) => bytes + sizeOf(event), 0) > state.maxAppendBytes) {
        return answer(tooLarge(state.maxAppendBytes));
      }
      const stream = nameOf(options);
      const expected = options.hasAny() ? 'any' : options.hasNoStream() ? -1 : Number(options.getRevision());
      const appended = log.append(stream, expected, events);
      if (state.fault === 'lost-answer') return answer({ code: grpc.status.ABORTED, details: 'Operation timed out' });
      answer(null, appendResponse(appended, log.lastRevision(stream)));
    });
  }

  function read(call: any) {
    state.calls++;
    if (state.fault === 'silent') return;
    if (state.fault === 'busy') return void call.emit('error', BUSY);
    const options = call.request.getOptions();
    const send = (event: LoggedEvent) => {
      state.eventsSent++;
      call.write(eventResponse(event));
    };
    const position = Number(options.getAll()?.getPosition()?.getCommitPosition() ?? -1);
    if (options.hasSubscription()) return subscribe(call, position, send);
    const count = Number(options.getCount());
    const stream = options.getStream();
    const from = stream?.hasEnd() ? Infinity : Number(stream?.getRevision());
    const events = stream
      ? log.read(nameOf(stream), from, options.getReadDirection() === BACKWARDS, count)
      : log.readAll(position, count);
    if (events) events.forEach(send);
    else {
      const missing = new ReadResp.StreamNotFound().setStreamIdentifier(stream.getStreamIdentifier());
      call.write(new ReadResp().setStreamNotFound(missing));
    }
    call.end();
  }

  /** Starts after `position`. Checkpoints tell of the events that the filter passed over. */
  function subscribe(call: any, position: number, send: (event: LoggedEvent) => void) {
    const prefixes: string[] = call.request.getOptions().getFilter()?.getStreamIdentifier().getPrefixList() ?? [''];
    const catchUp = () => {
      for (const event of log.readAll(position + 1, Infinity)) {
        position = event.position;
        if (prefixes.some((prefix) => event.stream.startsWith(prefix))) send(event);
        else call.write(new ReadResp().setCheckpoint(at(new ReadResp.Checkpoint(), position)));
      }
    };
    call.write(new ReadResp().setConfirmation(new ReadResp.SubscriptionConfirmation().setSubscriptionId('test')));
    catchUp();
    call.write(new ReadResp().setCaughtUp(new ReadResp.CaughtUp()));
    log.listeners.add(catchUp);
    call.on('cancelled', () => log.listeners.delete(catchUp));
  }

  let server: grpc.Server;
  async function listen(port: number) {
    server = new grpc.Server();
    server.addService(generated('streams_grpc_pb').StreamsService, { append, read });
    server.addService(generated('serverfeatures_grpc_pb').ServerFeaturesService, { getSupportedMethods });
    return promisify(server.bindAsync.bind(server))(`127.0.0.1:${port}`, grpc.ServerCredentials.createInsecure());
  }

  const port = await listen(0);
  return Object.assign(state, {
    url: `esdb://127.0.0.1:${port}?tls=false`,
    log,
    close: async () => server.forceShutdown(),
    /** After `close`: comes back on the same port, with the same data. */
    reopen: () => listen(port),
  });
}

const BUSY = { code: grpc.status.UNKNOWN, details: 'Server Is Busy' };

function tooLarge(maxBytes: number) {
  const metadata = new grpc.Metadata();
  metadata.set('exception', 'maximum-append-size-exceeded');
  metadata.set('maximum-append-size', String(maxBytes));
  return { code: grpc.status.INVALID_ARGUMENT, details: 'Maximum Append Size Exceeded', metadata };
}

/** BatchAppend is advertised, as by a real server, but not served: every test fails if the adapter starts to use it. */
function getSupportedMethods(_call: unknown, answer: (error: null, response: unknown) => void) {
  const methods = ['append', 'batchappend', 'read'].map((name) =>
    new SupportedMethod().setServiceName('event_store.client.streams.streams').setMethodName(name),
  );
  answer(null, new SupportedMethods().setEventStoreServerVersion('24.10.0').setMethodsList(methods));
}

const nameOf = (options: any) => Buffer.from(options.getStreamIdentifier().getStreamName_asU8()).toString();

const at = (message: any, position: number) =>
  message.setCommitPosition(String(position)).setPreparePosition(String(position));

function toProposed(message: any): ProposedEvent {
  return {
    id: message.getId().getString(),
    type: message.getMetadataMap().get('type'),
    contentType: message.getMetadataMap().get('content-type'),
    data: message.getData_asU8(),
    metadata: message.getCustomMetadata_asU8(),
  };
}

function appendResponse(appended: boolean, lastRevision: number) {
  const outcome = appended ? new AppendResp.Success() : new AppendResp.WrongExpectedVersion();
  if (lastRevision < 0) outcome.setCurrentNoStream(new Empty());
  else outcome.setCurrentRevision(String(lastRevision));
  return appended ? new AppendResp().setSuccess(outcome) : new AppendResp().setWrongExpectedVersion(outcome);
}

function eventResponse(event: LoggedEvent) {
  const recorded = at(new ReadResp.ReadEvent.RecordedEvent(), event.position)
    .setId(new UUID().setString(event.id))
    .setStreamIdentifier(new StreamIdentifier().setStreamName(Buffer.from(event.stream).toString('base64')))
    .setStreamRevision(String(event.revision))
    .setData(event.data)
    .setCustomMetadata(event.metadata);
  recorded.getMetadataMap().set('type', event.type).set('content-type', event.contentType).set('created', '0');
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(String(event.position)));
}
