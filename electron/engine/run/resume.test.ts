import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { ForagerError } from '#shared/model/errors.ts';
import { RunHistory } from '#electron/persistence/runs/run-history.ts';
import { createTestHarness, createStoreError, withExistingRows, createNumberedRows } from '../test-harness.fixture.ts';

const hiveTargetJob = { to: { hive: 'jdbc:hive2://other' } };
const narrowIdJob = { fields: [{ from: 'id', type: 'short' }] };

/**
 * Blocks the source at one page until a checkpoint covers all earlier pages, and then fails the target's connection.
 */
function stopAfterCheckpoint(harness, [splitIndex, offset], isCovered) {
  harness.onRead = async (...position) => {
    if (position.join() !== [splitIndex, offset].join()) return;
    const readSplitCheckpoints = async () =>
      (await new RunHistory(harness.dataDirectory).readRecord(harness.runningRunId)).state.checkpoint.splits;
    await vi.waitFor(async () => expect(isCovered(await readSplitCheckpoints())).toBe(true), { timeout: 30_000 });
    harness.onRead = undefined;
    harness.disconnectAtRequest(harness.requests.length + 2);
  };
}

test('a keyless split that restarts has the correct result if the source returns fewer rows in another order', async () => {
  const harness = createTestHarness({ splits: [[['99999', 'too big'], ...createNumberedRows(1000)]] });
  harness.disconnectAtRequest(9);
  const firstReceipt = await harness.run(narrowIdJob);
  expect(firstReceipt).toMatchObject({ status: 'interrupted', targetStateMessage: { params: { splits: 'part0' } } });
  expect(harness.cleanupScopes).toEqual(['settings']);

  harness.splits = [[...createNumberedRows(500).reverse(), ['99999', 'too big']]];
  harness.onWrite = undefined;
  const receipt = await harness.resume(firstReceipt);
  expect(receipt).toMatchObject({
    run: firstReceipt.run,
    status: 'done',
    read: 501,
    written: 500,
    rejected: 1,
    verified: true,
  });
  expect(harness.listRows()).toEqual(createNumberedRows(500));
  expect(harness.readRejects(receipt)).toHaveLength(1);
});

test('a split with positions continues from its checkpoint, and every row is counted once', async () => {
  const rows = createNumberedRows(1000).map(([id, v], index) => [index % 250 === 0 ? `9999${index}` : id, v]);
  const harness = createTestHarness({ splits: [rows], hasPositions: true });
  stopAfterCheckpoint(harness, [0, 400], ([{ position }]) => position === 400);
  const firstReceipt = await harness.run(narrowIdJob);
  harness.onWrite = undefined;
  const receipt = await harness.resume(firstReceipt);
  expect(harness.readCalls[1][1]).toBeGreaterThanOrEqual(400);
  expect(receipt).toMatchObject({ status: 'done', read: 1000, written: 996, rejected: 4, verified: true });
  expect(harness.readRejects(receipt).map(({ row }) => row.v)).toEqual(['v0', 'v250', 'v500', 'v750']);
  expect(harness.progress.rejectGroups).toMatchObject([{ field: 'id', count: 4 }]);
});

test('with staging, a finished split is not read again, and an unfinished one restarts from its first row', async () => {
  const harness = createTestHarness({
    splits: [createNumberedRows(200), createNumberedRows(800, 200)],
    hasPositions: true,
  });
  stopAfterCheckpoint(harness, [1, 300], ([{ done }]) => done);
  const firstReceipt = await harness.run(hiveTargetJob);
  expect([firstReceipt.status, harness.records.size]).toEqual(['interrupted', 0]);
  Object.assign(harness, { onWrite: undefined, readCalls: [] });
  expect(await harness.resume(firstReceipt)).toMatchObject({ status: 'done', written: 1000, verified: true });
  expect([harness.readCalls, harness.listRows()]).toEqual([[[1, 0]], createNumberedRows(1000)]);
});

test.each([
  ['continues from its last position', true, createStoreError('connection'), [0, 500]],
  ['restarts if it has no position', false, createStoreError('connection'), [0, 0]],
  [
    'restarts if its position has expired',
    true,
    new ForagerError('connection', 'run.positionLost').withReason('cursor-expired'),
    [0, 0],
  ],
])('a failed read %s', async (_, hasPositions, error, expectedSecondRead) => {
  const harness = createTestHarness({ hasPositions });
  harness.onRead = (_split, offset) =>
    offset === 500 && harness.readCalls.length === 1 ? Promise.reject(error) : undefined;
  expect(await harness.run(hiveTargetJob)).toMatchObject({ status: 'done', read: 1000, written: 1000, retries: 1 });
  expect([harness.readCalls[1], harness.listRows()]).toEqual([expectedSecondRead, createNumberedRows(1000)]);
});

test('a run that stopped in its commit is not published twice', async () => {
  const harness = createTestHarness({ onCommit: () => Promise.reject(createStoreError('connection')) });
  const firstReceipt = await harness.run(hiveTargetJob);
  expect(firstReceipt).toMatchObject({ status: 'interrupted', targetStateMessage: { code: 'run.remains.toPublish' } });
  harness.onCommit = undefined;
  expect((await harness.run(hiveTargetJob)).blockers).toMatchObject([{ message: { code: 'plan.repeats' } }]);
  expect(await harness.resume(firstReceipt)).toMatchObject({ status: 'done', written: 1000, verified: true });
  expect(harness.listRows()).toEqual(createNumberedRows(1000));
});

test('rows that were dropped with their target do not block an append', async () => {
  const harness = createTestHarness();
  await harness.run();
  harness.exists = false;
  harness.records.clear();
  harness.onWrite = () => (harness.records.size > 0 ? Promise.reject(createStoreError('fatal')) : undefined);
  expect(await harness.run()).toMatchObject({ status: 'failed' });
  harness.onWrite = undefined;
  expect(await harness.run()).toMatchObject({ status: 'done', written: 1000 });
  expect(harness.listRows()).toEqual(createNumberedRows(1000));
});

test('a failed run restarts under the same id', async () => {
  const harness = createTestHarness();
  harness.onWrite = ({ number }) => (number === 5 ? Promise.reject(createStoreError('fatal')) : undefined);
  const firstReceipt = await harness.run();
  expect(firstReceipt).toMatchObject({
    status: 'failed',
    resumable: true,
    targetStateMessage: { code: 'run.remains.written' },
  });
  expect(await harness.resume(firstReceipt)).toMatchObject({ status: 'done', written: 1000, error: undefined });
  expect(harness.listRows()).toEqual(createNumberedRows(1000));
});

test('a rerun supersedes a stopped run, and duplicates no rows', async () => {
  const harness = createTestHarness();
  harness.disconnectAtRequest(5);
  const firstReceipt = await harness.run();
  harness.onWrite = undefined;
  expect((await harness.run()).warnings).toMatchObject([{ message: { code: 'run.removedLeftovers' } }]);
  expect([harness.listRows(), harness.cleanupScopes]).toEqual([createNumberedRows(1000), ['settings', 'all']]);
  await expect(harness.resume(firstReceipt)).rejects.toThrow('run.notResumable');
});

test('a completed append is repeated only with a confirmation, unless a key makes it idempotent', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(10)] });
  const { run } = await harness.run();
  expect((await harness.service.planJob(harness.createJobInput(), harness.call)).duplicatedRunId).toBe(run);
  expect((await harness.run()).error.class).toBe('usage');
  expect((await harness.run({}, { again: true })).status).toBe('done');
  expect(harness.records.size).toBe(20);
  harness.records.clear();
  expect((await harness.run()).status).toBe('done');
  expect((await harness.run({ key: ['id'] })).status).toBe('done');
});

test('discard removes the staged data and closes the run', async () => {
  const harness = createTestHarness(withExistingRows(createNumberedRows(3)));
  harness.disconnectAtRequest(5);
  const firstReceipt = await harness.run({ to: { mode: 'replace' } });
  expect([firstReceipt.discardable, harness.stagedRecords.size > 0]).toEqual([true, true]);
  expect(await harness.service.discardRun(firstReceipt.run, harness.call)).toMatchObject({
    status: 'cancelled',
    resumable: false,
    discardable: false,
  });
  expect([harness.stagedRecords, harness.listRows()]).toEqual([undefined, createNumberedRows(3)]);
});

test('a run in progress cannot be resumed, discarded or started twice', async () => {
  const harness = createTestHarness(withExistingRows(createNumberedRows(1)));
  let release;
  const blockedWrite = new Promise((resolve) => (release = resolve));
  harness.onWrite = () => blockedWrite;
  const finished = harness.run();
  while (harness.requests.length === 0) await sleep(5);
  const run = harness.runningRunId;
  await expect(harness.resume({ run })).rejects.toThrow('run.busy');
  await expect(harness.service.discardRun(run, harness.call)).rejects.toThrow('run.busy');
  expect((await harness.run()).blockers).toMatchObject([{ message: { params: { run } } }]);
  release();
  expect((await finished).status).toBe('done');
});

test.each([
  ['missing', {}],
  ['empty', withExistingRows([])],
])('only one of two simultaneous keyless runs into a %s target proceeds', async (_, target) => {
  const harness = createTestHarness({ ...target, splits: [createNumberedRows(10)] });
  const runs = [harness.run(), harness.run()];
  harness.onRead = () => Promise.race(runs).then(() => undefined);
  expect((await Promise.race(runs)).blockers).toMatchObject([{ message: { code: 'plan.repeats' } }]);
  expect((await Promise.all(runs)).map(({ status }) => status).sort()).toEqual(['done', 'failed']);
  expect(harness.listRows()).toEqual(createNumberedRows(10));
});

test('a run yields to a run with a later id that checked for concurrent runs before its record existed', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(10)] });
  let earlierReceipt;
  harness.source = {
    async getSchema() {
      harness.source = undefined;
      vi.spyOn(RunHistory.prototype, 'createRunId').mockImplementationOnce((id) => `20000101-000000-${id.slice(0, 8)}`);
      earlierReceipt = await harness.run();
      throw createStoreError('fatal');
    },
  };
  const { run } = await harness.run();
  expect(earlierReceipt.blockers).toMatchObject([{ message: { code: 'plan.repeats', params: { run } } }]);
});

test('a resume fails if the source types have changed, and the run stays resumable', async () => {
  const harness = createTestHarness();
  harness.disconnectAtRequest(2);
  const firstReceipt = await harness.run();
  harness.columns = { id: 'STRING', v: 'STRING' };
  expect(await harness.resume(firstReceipt)).toMatchObject({
    status: 'interrupted',
    error: { code: 'run.sourceChanged' },
  });
});

const createBlocker = (code) => ({ severity: 'blocked', message: { code }, loss: 'unaccepted' });

async function interruptRun(harness, job) {
  harness.disconnectAtRequest(2);
  const receipt = await harness.run({ key: ['id'], ...job });
  harness.onWrite = undefined;
  return receipt;
}

test('a resume plans the target again, and stays resumable while a new blocker applies', async () => {
  const harness = createTestHarness();
  const interrupted = await interruptRun(harness);
  const blockers = [createBlocker('es.plan.pipelineBypassed')];
  harness.writePlan = { findings: blockers };
  const requestCount = harness.requests.length;
  expect(await harness.service.planResume(interrupted.run, harness.call)).toMatchObject({
    blocked: true,
    findings: blockers,
  });
  expect(await harness.resume(interrupted)).toMatchObject({ status: 'interrupted', blockers });
  expect(harness.requests).toHaveLength(requestCount);
  harness.writePlan = undefined;
  const receipt = await harness.resume(interrupted);
  expect([receipt.status, receipt.blockers]).toEqual(['done', undefined]);
});

test('a resume reports an accepted loss once', async () => {
  const code = 'es.plan.pipelineBypassed';
  const harness = createTestHarness({ writePlan: { findings: [createBlocker(code)] } });
  const receipt = await harness.resume(await interruptRun(harness, { accept: [code] }));
  expect(receipt).toMatchObject({ status: 'done', warnings: [{ message: { code }, loss: 'accepted' }] });
});

test.each([
  ['done', []],
  ['interrupted', [[5000, 'stored']]],
])('a resume is %s under a blocker for stored rows if the target began with %j', async (status, storedRows) => {
  const harness = createTestHarness(withExistingRows(storedRows));
  const interrupted = await interruptRun(harness);
  harness.writePlan = { findings: [createBlocker('solr.cannotRollBack')] };
  expect((await harness.resume(interrupted)).status).toBe(status);
});
