import { expect, test } from 'vitest';
import { createTestHarness, createStoreError, withExistingRows, createNumberedRows } from '../test-harness.fixture.ts';

const replaceJob = { key: ['id'], to: { mode: 'replace' } };
const oldRows = createNumberedRows(1000).map(([id]) => [id, 'old']);

/** Acknowledges every row with `overwritten: null`, and deletes the record `droppedId`. */
function dropRecordSilently(harness, droppedId) {
  harness.onWrite = (_, send) => {
    const result = send();
    harness.stagedRecords.delete(droppedId);
    return { ...result, overwritten: null };
  };
}

test('a dropped row is not reported as overwritten, and a repeated key is', async () => {
  const harness = createTestHarness({
    ...withExistingRows(oldRows),
    splits: [[...createNumberedRows(1000), ['7', 'later']]],
  });
  dropRecordSilently(harness, '555');
  const error = { code: 'check.keyCount', params: { keyCount: 1000, rowCount: 999 } };
  expect(await harness.run(replaceJob)).toMatchObject({ status: 'failed', error });
  expect(harness.listRows()).toEqual(oldRows);

  dropRecordSilently(harness, undefined);
  expect(await harness.run(replaceJob)).toMatchObject({ status: 'done', written: 1001, overwritten: 1 });
});

test('the distinct keys of a resumed run include those of its first attempt', async () => {
  const harness = createTestHarness({ hasPositions: true });
  harness.disconnectAtRequest(8);
  const interrupted = await harness.run(replaceJob);
  dropRecordSilently(harness, '155');
  expect((await harness.resume(interrupted)).error).toMatchObject({ code: 'check.keyCount' });
});

test('the source is counted only in verify, and in a run that replaces or deletes existing rows', async () => {
  let auditCount = 0;
  const harness = createTestHarness({ source: { auditRowCount: async () => (auditCount++, 1001) } });
  expect((await harness.run(replaceJob)).status).toBe('done');
  expect((await harness.run({ key: ['id'], to: { mode: 'upsert' } })).status).toBe('done');
  expect(auditCount).toBe(0);

  const error = { code: 'check.sourceCount', params: { sourceCount: 1001, readCount: 1000 } };
  harness.records = withExistingRows(oldRows).records;
  expect(await harness.run(replaceJob)).toMatchObject({ status: 'failed', error });
  expect(harness.listRows()).toEqual(oldRows);
  await expect(harness.verify(replaceJob)).rejects.toMatchObject({ record: error });
});

test('the source count matches after a split restarts and after a resume', async () => {
  const source = { auditRowCount: async () => 1300 };
  const harness = createTestHarness({
    ...withExistingRows(oldRows),
    source,
    splits: [createNumberedRows(300), createNumberedRows(1000, 300)],
  });
  let hasFailed = false;
  harness.onRead = (split, offset) => {
    if (split === 0 && offset === 200 && !hasFailed) throw ((hasFailed = true), createStoreError('connection'));
  };
  harness.disconnectAtRequest(9);
  const interrupted = await harness.run(replaceJob);
  expect(interrupted.status).toBe('interrupted');
  harness.onWrite = undefined;
  expect(await harness.resume(interrupted)).toMatchObject({ status: 'done', written: 1300 });
});

test('only the fields that the target alters are excluded from the value check', async () => {
  const runWithAlteredField = (fieldIndex) => {
    const harness = createTestHarness({ ...withExistingRows([]), writePlan: { uncomparableFields: [1] } });
    harness.onWrite = (_, send) => {
      const result = send();
      for (const cells of harness.records.values()) cells[fieldIndex] = '-1';
      return result;
    };
    return harness.run({ key: ['id'] });
  };
  expect(await runWithAlteredField(1)).toMatchObject({ status: 'done', verified: true });
  expect((await runWithAlteredField(0)).error).toMatchObject({ code: 'check.different' });
});

test('a run whose rows cannot be found fails, unless the job accepts that', async () => {
  const harness = createTestHarness({ ...withExistingRows([]), writePlan: { altersRecords: true } });
  harness.onWrite = () => ({ rejected: [], skipped: [], deferred: [], overwritten: 0 });
  expect(await harness.run({ key: ['id'] })).toMatchObject({ status: 'failed', error: { code: 'check.notFound' } });
  const warnings = [{ message: { code: 'check.notFound' }, loss: 'accepted' }];
  const receipt = await harness.run({ key: ['id'], accept: ['check.notFound'] });
  expect(receipt).toMatchObject({ status: 'done', verified: false, warnings });
});

test('a run with no rows is verified', async () => {
  const harness = createTestHarness({ ...withExistingRows([]), splits: [[]], writePlan: { altersRecords: true } });
  expect(await harness.run({ key: ['id'] })).toMatchObject({ status: 'done', read: 0, verified: true });
});

test('a loss blocks the plan until the job lists its code, and the receipt repeats it', async () => {
  const loss = { severity: 'blocked', message: { code: 'check.notFound' }, loss: 'unaccepted' };
  const harness = createTestHarness({ ...withExistingRows([]), writePlan: { findings: [loss], addedFields: ['v'] } });
  expect((await harness.run({ accept: ['check.count'] })).blockers).toEqual([loss]);
  expect(await harness.run({ accept: ['check.notFound'] })).toMatchObject({
    status: 'done',
    warnings: [{ ...loss, severity: 'warning', loss: 'accepted' }],
    addedFields: ['v'],
  });
});
