import { expect, test } from 'vitest';
import { createStoreError, createTestHarness } from '../test-harness.fixture.ts';

// The fake server passes every connection test. The test's timeout is shorter than that of the cleanup.
test('Cancel ends a run whose cleanup or write never completes', async () => {
  const [hungCleanup, hungAfterFailure, hungWrite] = [createTestHarness(), createTestHarness(), createTestHarness()];
  const cancelRun = ({ service, runningRunId }) => service.controlRun(runningRunId, { type: 'cancel' });
  const cancelAndHang = (harness) => (cancelRun(harness), new Promise(() => undefined));
  hungCleanup.onWrite = () => void cancelRun(hungCleanup);
  hungCleanup.onAbort = () => new Promise(() => undefined);
  hungAfterFailure.onWrite = () => Promise.reject(createStoreError('fatal'));
  hungAfterFailure.onAbort = () => cancelAndHang(hungAfterFailure);
  hungWrite.onWrite = () => cancelAndHang(hungWrite);
  const receipts = await Promise.all([hungCleanup, hungAfterFailure, hungWrite].map((harness) => harness.run()));
  expect(receipts).toMatchObject(
    ['cancelled', 'failed', 'cancelled'].map((status) => ({
      status,
      warnings: [{ message: { code: 'run.notCleanedUp' } }],
    })),
  );
}, 45_000);
