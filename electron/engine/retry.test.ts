import { expect, onTestFinished, test, vi } from 'vitest';
import { readWithResume } from './resumable-read.ts';
import { retryInitialConnect, withRetry } from './retry.ts';
import { createNumberedRows, createStoreError, createTestHarness, withExistingRows } from './test-harness.fixture.ts';

const context = { signal: new AbortController().signal };

/** Replaces the monotonic clock, and removes the delay between retries. */
function createClock() {
  const clock = { timeMs: 0 };
  vi.spyOn(performance, 'now').mockImplementation(() => clock.timeMs);
  vi.spyOn(Math, 'random').mockReturnValue(0);
  onTestFinished(() => vi.restoreAllMocks());
  return clock;
}

test.each([
  ['connection', 15_000, 4],
  ['connection', 120_000, 2],
  ['overloaded', 20_000, 7],
])('a %s error after %i ms is thrown after %i attempts', async (errorClass, durationMs, expectedCount) => {
  const clock = createClock();
  const operation = vi.fn(async () => {
    clock.timeMs += durationMs;
    throw createStoreError(errorClass);
  });
  await expect(withRetry(context, operation)).rejects.toMatchObject({ record: { class: errorClass } });
  expect(operation).toHaveBeenCalledTimes(expectedCount);
});

test('only the retries of the initial connection are silent', async () => {
  const onRetry = vi.fn();
  const createOperation = () => vi.fn().mockRejectedValueOnce(createStoreError('connection'));
  await retryInitialConnect({ ...context, onRetry }, createOperation());
  await withRetry({ ...context, onRetry }, createOperation());
  expect(onRetry.mock.calls.map(([, options]) => options?.isSilent)).toEqual([true, undefined]);
});

test('the time in which a read returns pages does not count towards the retry timeout', async () => {
  const clock = createClock();
  let attemptCount = 0;
  async function* readPages() {
    clock.timeMs += 3_600_000;
    yield {};
    if (++attemptCount < 4) throw createStoreError('connection');
  }
  await readWithResume(context, { readPages, onPage: vi.fn(), onRestart: vi.fn() });
  expect(attemptCount).toBe(4);
});

test('an unavailable shard interrupts the run with its own message', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(10)] });
  const deferralCause = { code: 'es.write.unavailable', params: { reason: '[i][2] primary shard is not active' } };
  harness.onWrite = ({ rows }, send) => ({ ...send({ deferred: rows }), deferralCause });
  expect(await harness.run()).toMatchObject({ status: 'interrupted', resumable: true, error: deferralCause });
});

test('a row that was applied before a refusal is not reported as overwritten', async () => {
  const harness = createTestHarness(withExistingRows(createNumberedRows(1, 5000)));
  harness.onWrite = ({ number }, send) => {
    if (number > 1) return undefined;
    send();
    throw createStoreError('overloaded');
  };
  expect(await harness.run({ key: ['id'] })).toMatchObject({ status: 'done', written: 1000, overwritten: null });
});

test('a transient error after the plan interrupts the run before it has a checkpoint', async () => {
  const harness = createTestHarness({ source: { listSplits: () => Promise.reject(createStoreError('overloaded')) } });
  const receipt = await harness.run();
  expect(receipt).toMatchObject({ status: 'interrupted', resumable: true });
  harness.source = undefined;
  expect(await harness.resume(receipt)).toMatchObject({ status: 'done', written: 1000 });
});

test('a stalled write is not attributed to the rate limit', async () => {
  const harness = createTestHarness();
  const response = Promise.withResolvers();
  harness.onWrite = ({ number }) => (number > 3 ? response.promise : undefined);
  const finished = harness.run({ maxRowsPerSecond: 1000 });
  const getBottleneck = () => harness.requests.length > 3 && harness.progress.bottleneck?.code;
  await expect.poll(getBottleneck, { timeout: 20_000 }).toBe('run.bottleneck.target');
  const getTime = performance.now.bind(performance);
  const clockSpy = vi.spyOn(performance, 'now').mockImplementation(() => getTime() + 11_000);
  onTestFinished(() => clockSpy.mockRestore());
  await expect.poll(getBottleneck, { timeout: 20_000 }).toBe('run.waiting.target');
  response.resolve();
  expect(await finished).toMatchObject({ status: 'done' });
}, 30_000);
