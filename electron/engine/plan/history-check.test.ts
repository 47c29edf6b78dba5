import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { createTestHarness, createStoreError, withExistingRows, createNumberedRows } from '../test-harness.fixture.ts';

const narrowIdJob = { fields: [{ from: 'id', type: 'byte' }] };
const rowsWithReject = [...createNumberedRows(3), ['300', 'out of range']];
const getOutcome = ({ blockers, status }) => blockers?.map(({ message }) => message.code).join() ?? status;
const filterSource = (where) => ({ from: { hive: 'jdbc:hive2://fake', table: 's', where } });

async function interruptRun(harness, spec) {
  harness.disconnectAtRequest(harness.requests.length + 3);
  const receipt = await harness.run(spec);
  harness.onWrite = undefined;
  expect(receipt.status).toBe('interrupted');
  return receipt;
}

describe('resume', () => {
  const keyedJob = { key: ['id'] };
  const createPartitionJob = (dt) => ({ to: { hive: 'jdbc:hive2://other', mode: 'replace', partition: { dt } } });

  test.each([
    ['a keyed run after a keyed run', keyedJob, keyedJob, 'plan.overwritesNewer'],
    ['a keyless append after a replace', {}, { to: { mode: 'replace' } }, 'plan.overwritesNewer'],
    ['a replace after a keyless append', { to: { mode: 'replace' } }, {}, 'plan.overwritesNewer'],
    [
      'a replace after one of the same partition',
      createPartitionJob('a'),
      createPartitionJob('a'),
      'plan.overwritesNewer',
    ],
    ['a replace after one of another partition', createPartitionJob('a'), createPartitionJob('b'), undefined],
    ['a keyed run after a keyless append', keyedJob, {}, undefined],
    ['a keyless append after a keyed run', {}, keyedJob, undefined],
  ])('of %s', async (_, olderJob, newerJob, expectedCode) => {
    const harness = createTestHarness(withExistingRows([]));
    const { run } = await interruptRun(harness, olderJob);
    expect((await harness.run({ ...newerJob, ...filterSource('id > 0') })).status).toBe('done');
    const { findings } = await harness.service.planResume(run, harness.call);
    expect(findings.map(({ message }) => message.code)[0]).toBe(expectedCode);
  });

  test('that is blocked leaves the run resumable', async () => {
    const harness = createTestHarness();
    const olderReceipt = await interruptRun(harness, keyedJob);
    await harness.run({ ...keyedJob, ...filterSource('id > 0') });
    expect(await harness.resume(olderReceipt)).toMatchObject({
      status: 'interrupted',
      error: { code: 'plan.blocked' },
    });
    expect(await harness.resume(olderReceipt, { overwriteNewer: true })).toMatchObject({
      status: 'done',
      written: 1000,
    });
  });

  test('retains a rate limit that was set during the run', async () => {
    const harness = createTestHarness();
    harness.onRead = () => harness.service.controlRun(harness.runningRunId, { type: 'rate', maxRowsPerSecond: 50_000 });
    const receipt = await interruptRun(harness);
    harness.onRead = undefined;
    await harness.resume(receipt);
    expect(harness.progress).toMatchObject({ maxRowsPerSecond: 50_000, receipt: { status: 'done' } });
  });

  test.each([
    ['reports keyed rows, which remain', keyedJob, true],
    ['omits keyless rows, which it deleted', {}, false],
  ])('that stops before its first row %s', async (_, spec, hasRows) => {
    const harness = createTestHarness();
    harness.onWrite = ({ number }) => (number > 4 ? Promise.reject(createStoreError('fatal')) : undefined);
    const firstReceipt = await harness.run(spec);
    harness.onRead = () => Promise.reject(createStoreError('fatal'));
    const { written, targetStateMessage } = await harness.resume(firstReceipt);
    const expectedCount = hasRows ? 400 : 0;
    expect([written, targetStateMessage.params.count, harness.records.size]).toEqual(Array(3).fill(expectedCount));
  });
});

describe('replay', () => {
  test('of an older run does not block the replay of a newer one', async () => {
    const harness = createTestHarness({ splits: [rowsWithReject] });
    const olderReceipt = await harness.run({ ...narrowIdJob, key: ['v'] });
    const newerReceipt = await harness.run({ ...narrowIdJob, key: ['v'], ...filterSource('id > 0') });
    expect(getOutcome(await harness.replay(olderReceipt, { key: ['v'] }))).toBe('plan.overwritesNewer');
    expect(getOutcome(await harness.replay(olderReceipt, { key: ['v'] }, { overwriteNewer: true }))).toBe('done');
    expect(getOutcome(await harness.replay(newerReceipt, { key: ['v'] }))).toBe('done');
  });

  test('fails on a truncated rejects file', async () => {
    const harness = createTestHarness({ splits: [[...rowsWithReject, ['301', 'out of range']]] });
    const firstReceipt = await harness.run(narrowIdJob);
    writeFileSync(firstReceipt.rejects, `${readFileSync(firstReceipt.rejects, 'utf8').split('\n')[0]}\n`);
    expect((await harness.replay(firstReceipt)).error.code).toBe('run.rejectsIncomplete');
  });
});

describe('a target with a datasetId', () => {
  const aliasJob = { to: { index: 'alias' } };

  test('is identified after the replace that gave it a new id', async () => {
    const harness = createTestHarness({ ...withExistingRows([]), datasetId: 'old' });
    harness.onCommit = () => void (harness.datasetId = 'new');
    await harness.run({ to: { mode: 'replace' } });
    expect(getOutcome(await harness.run(aliasJob))).toBe('plan.repeats');
  });

  test('has the rows removed of an interrupted run that created it under another name', async () => {
    const harness = createTestHarness({ datasetId: 'id' });
    await interruptRun(harness);
    expect(getOutcome(await harness.run(aliasJob))).toBe('done');
    expect(harness.listRows()).toEqual(createNumberedRows(1000));
  });
});

test('a changed server needs a confirmation until a run has used it, also for runs that were never indexed', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(3)] });
  const connection = { name: 'search', store: 'elasticsearch' };
  const spec = { key: ['id'], to: { elasticsearch: 'search' } };
  await harness.service.saveConnection({ ...connection, url: 'http://first' }, {});
  await harness.run(spec);
  rmSync(join(harness.dataDirectory, 'run-index'), { recursive: true });
  await harness.service.saveConnection({ ...connection, url: 'http://second' }, {}, 'search');

  harness.source = { getSchema: () => Promise.reject(createStoreError('fatal')) };
  const unplannedReceipt = await harness.run(spec);
  harness.source = undefined;
  expect(getOutcome(await harness.resume(unplannedReceipt))).toBe('plan.serverChanged');
  expect(getOutcome(await harness.run(spec, { dryRun: true }))).toBe('done');
  expect(getOutcome(await harness.run(spec))).toBe('plan.serverChanged');
  expect(getOutcome(await harness.run(spec, { allowNewServer: true }))).toBe('done');
  expect(getOutcome(await harness.run(spec))).toBe('done');
});

test('a pause during the commit is not reported as a pause', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(3)] });
  let progress;
  harness.onCommit = async () => {
    harness.service.controlRun(harness.runningRunId, { type: 'pause', paused: true });
    const staleProgress = harness.progress;
    await vi.waitUntil(() => harness.progress !== staleProgress, { timeout: 30_000 });
    progress = harness.progress;
  };
  expect((await harness.run()).status).toBe('done');
  expect(progress).toMatchObject({ paused: false, isPauseDisabled: true });
});

test('forbidDestructive blocks a replace only if the target has rows', async () => {
  const harness = createTestHarness();
  const runReplace = () => harness.run({ to: { mode: 'replace' } }, { forbidDestructive: true });
  expect((await runReplace()).status).toBe('done');
  const requestCount = harness.requests.length;
  expect((await runReplace()).blockers).toMatchObject([{ message: { code: 'plan.targetGainedRows' } }]);
  expect(harness.requests).toHaveLength(requestCount);
});

test.each([
  ['i-{v}', 'plan.overwritesNewer'],
  ['other-{v}', undefined],
])('the resume of a run into i-a is checked against a newer run into the pattern %s', async (index, expectedCode) => {
  const harness = createTestHarness(withExistingRows([]));
  const { run } = await interruptRun(harness, { key: ['id'], to: { index: 'i-a' } });
  expect((await harness.run({ key: ['id'], to: { index } })).status).toBe('done');
  const { findings } = await harness.service.planResume(run, harness.call);
  expect(findings[0]?.message.code).toBe(expectedCode);
});

test('an update does not delete the rows of an interrupted keyless append', async () => {
  const harness = createTestHarness(withExistingRows([]));
  await interruptRun(harness);
  const rowCount = harness.records.size;
  expect(rowCount).toBeGreaterThan(0);
  expect((await harness.run({ key: ['id'], to: { mode: 'update' } })).status).toBe('done');
  expect(harness.records.size).toBe(rowCount);
  expect(getOutcome(await harness.run())).toBe('done');
  expect(harness.listRows()).toEqual(createNumberedRows(1000));
});

test('a delete that found no row does not reset the repeated-append guard', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(3)] });
  await harness.run();
  expect(await harness.run({ key: ['id'], to: { mode: 'delete' } })).toMatchObject({ status: 'done', written: 0 });
  expect(getOutcome(await harness.run())).toBe('plan.repeats');
});
