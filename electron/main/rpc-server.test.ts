import { expect, test, vi } from 'vitest';
import { ForagerError } from '#shared/model/errors.ts';
import { CHANNELS } from '#shared/rpc/channels.ts';
import { createFakeWindow, startRpcServer } from './main-process.fixture.ts';

/** Starts a server that uses one spy as the handler of every method name. */
function createServer(handleCall = () => 'result') {
  const window = createFakeWindow();
  const handler = vi.fn(handleCall);
  return { window, handler, ...startRpcServer(window, new Proxy({}, { get: () => handler })) };
}

const getCallSignals = (handler) => handler.mock.calls.map(([, { signal }]) => signal);
const neverResolve = () => new Promise(() => undefined);

test('a handler receives the validated input, with defaults and without unknown keys', async () => {
  const { window, handler } = createServer();
  expect(await window.callRpc('resumeRun', { run: 'run-1', unknownKey: true })).toEqual({ value: 'result' });
  expect(handler).toHaveBeenCalledExactlyOnceWith({ run: 'run-1', confirmations: {} }, expect.anything());
});

test('messages from another window are ignored', async () => {
  const { window, handler, onFileDropped } = createServer(neverResolve);
  void window.callRpc('listAttempts');
  const otherWindow = createFakeWindow();
  void otherWindow.callRpc('listAttempts');
  otherWindow.sendMessage(CHANNELS.cancel, 1);
  otherWindow.sendMessage(CHANNELS.dropped, 'job.yaml');
  expect(getCallSignals(handler).map(({ aborted }) => aborted)).toEqual([false]);
  expect(onFileDropped).not.toHaveBeenCalled();
});

test.each([
  ['an unknown method', 'at [1]', [1, 'deleteEverything', {}]],
  ['an inherited property as the method', 'at [1]', [1, 'constructor', {}]],
  ['a call id that is not a number', 'at [0]', ['1', 'listAttempts', {}]],
  ['no input', 'expected object', [1, 'listAttempts', undefined]],
  ['a missing key', 'at file', [1, 'readJob', {}]],
  ['a value of the wrong type', 'at file', [1, 'readJob', { file: 0 }]],
  ['a run id that is a path', 'at run', [1, 'getRunDetails', { run: '../connections' }]],
  ['an unknown store', 'at from', [1, 'describeSource', { from: { store: 'oracle', connection: 'db' } }]],
  [
    'a negative rate limit',
    'at control',
    [1, 'controlRun', { run: 'run-1', control: { type: 'rate', maxRowsPerSecond: -1 } }],
  ],
])('a call with %s is rejected before any handler runs', async (_, expectedDetail, message) => {
  const { window, handler } = createServer();
  expect(await window.sendMessage(CHANNELS.call, ...message)).toMatchObject({
    error: { class: 'usage', code: 'app.badCall', detail: expect.stringContaining(expectedDetail) },
  });
  expect(handler).not.toHaveBeenCalled();
});

test("a handler's error is returned as a record, and reported to onFailure", async () => {
  const error = new ForagerError('usage', 'run.unknown', { run: 'run-1' });
  const { window, onFailure } = createServer(() => Promise.reject(error));
  expect(await window.callRpc('getRunDetails', { run: 'run-1' })).toEqual({ error: error.record });
  expect(onFailure).toHaveBeenCalledExactlyOnceWith(error.record, expect.any(Number));
});

test.each(['did-navigate', 'destroyed'])('cancel aborts one call, and %s aborts all calls', (eventName) => {
  const { window, handler } = createServer(neverResolve);
  const listAbortStates = () => getCallSignals(handler).map(({ aborted }) => aborted);
  for (const callId of [1, 2]) void window.callRpc('listAttempts', {}, callId);
  window.sendMessage(CHANNELS.cancel, 2);
  expect(listAbortStates()).toEqual([false, true]);
  window.webContents.emit(eventName);
  expect(listAbortStates()).toEqual([true, true]);
});

test('a dropped file is opened only if its path is a non-empty string', () => {
  const { window, onFileDropped } = createServer();
  for (const file of ['', 0, { file: 'other.yaml' }, 'job.yaml']) window.sendMessage(CHANNELS.dropped, file);
  expect(onFileDropped).toHaveBeenCalledExactlyOnceWith('job.yaml');
});
