import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parseJobInput } from '#shared/job/job-input.ts';
import { WatermarkStore } from '#electron/persistence/runs/watermark-store.ts';
import { formatReceiptLines } from '#electron/service/format-receipt.ts';
import { createStoreError, createTestHarness } from '../test-harness.fixture.ts';
import { NewRows } from './find-new-rows.ts';
import { identifyWatermark } from './watermark-id.ts';

const formatTime = (minute) => new Date(Date.UTC(2024, 2, 1, 0, minute)).toISOString().slice(0, 19).replace('T', ' ');
const createRow = (id, minute = id, value = `v${id}`) => [`${id}`, minute === null ? null : formatTime(minute), value];
const createRows = (rowCount) => Array.from({ length: rowCount }, (_, id) => createRow(id));

const JOB = { from: { incremental: { field: 'at', lookback: '2m' } }, key: ['id'] };
const HIVE_JOB = { ...JOB, to: { hive: 'jdbc:hive2://target' } };
const withIncremental = (incremental, job = JOB) => ({ ...job, from: { ...job.from, incremental } });

function createHarness(rows = createRows(10), overrides = {}) {
  const harness = createTestHarness({
    columns: { id: 'INT', at: 'TIMESTAMP', v: 'STRING' },
    splits: [rows],
    ...overrides,
  });
  const runInput = async (job, input) =>
    (await harness.service.startRun({ ...harness.createJobInput(job), ...input }, {}, () => undefined)).finished;
  return Object.assign(harness, {
    rows,
    runInput,
    listWatermarks: async () => (await harness.service.listWatermarks()).watermarks.map(({ value }) => value),
  });
}

test.each([
  ['an index', JOB, { written: 6, skipped: 0 }],
  ['a plain Hive table', HIVE_JOB, { written: 3, skipped: 3 }],
])('ties and late rows reach %s once', async (_name, job, counts) => {
  const harness = createHarness();
  expect(await harness.run(job)).toMatchObject({
    written: 10,
    incremental: { to: formatTime(9), watermark: formatTime(9) },
  });
  harness.rows.push(createRow(10, 9), createRow(11, 7), createRow(12, 20));
  const range = { field: 'at', lookback: '2m', from: formatTime(7), previousWatermark: formatTime(9) };
  expect((await harness.service.planJob(harness.createJobInput(job), harness.call)).incremental).toMatchObject(range);
  expect(await harness.run(job, { dryRun: true })).toMatchObject({ status: 'done', read: 6 });
  expect(await harness.listWatermarks()).toEqual([formatTime(9)]);

  expect(await harness.run(job)).toMatchObject({
    status: 'done',
    read: 6,
    ...counts,
    incremental: { ...range, watermark: formatTime(20) },
  });
  expect(await harness.runInput(job, { isFullRefresh: true })).toMatchObject({ status: 'done', read: 13 });
  expect(harness.listRows().map(([id]) => id)).toEqual(harness.rows.map(([id]) => id));
  expect(await harness.verify(job)).toMatchObject({ ok: true, sourceRows: 13 });
});

test('a plain Hive table rejects a changed row, and writes a repeated row once', async () => {
  const harness = createHarness([...createRows(3), createRow(2)]);
  expect(await harness.run(HIVE_JOB)).toMatchObject({ written: 3, skipped: 1 });
  harness.rows[0] = createRow(0, 30, 'changed');
  expect(await harness.run(HIVE_JOB)).toMatchObject({ status: 'done', written: 0, rejected: 1 });
  const receipt = await harness.run(HIVE_JOB);
  expect(receipt).toMatchObject({ status: 'done', read: 1, rejected: 1 });
  expect(harness.readRejects(receipt)).toMatchObject([{ key: '0', code: 'incremental.changedRow' }]);
  expect(await harness.replay(receipt, HIVE_JOB)).toMatchObject({ written: 0, rejected: 1 });
  expect(harness.listRows()).toEqual(createRows(3));
});

test.each([[[]], [[{ from: 'at', skip: true }]]])('a NULL is a reject in every run (fields: %j)', async (fields) => {
  const harness = createHarness([...createRows(10), createRow(10, null)]);
  await harness.run({ ...JOB, fields });
  const receipt = await harness.run({ ...JOB, fields });
  expect(receipt).toMatchObject({ read: 4, rejected: 1 });
  expect(harness.readRejects(receipt)).toMatchObject([{ key: '10', field: 'at', code: 'incremental.nullValue' }]);
  expect(await harness.replay(receipt, { key: ['id'], fields })).toMatchObject({ status: 'done', written: 1 });
});

test('a rejected row before the watermark stays replayable after a later run', async () => {
  const harness = createHarness();
  harness.onWrite = (_request, send) => send({ rejected: [0] });
  const receipt = await harness.run(HIVE_JOB);
  harness.onWrite = undefined;
  harness.rows.push(createRow(10));
  await harness.run(HIVE_JOB);
  expect(await harness.replay(receipt, HIVE_JOB)).toMatchObject({ status: 'done', written: 1, incremental: undefined });
  expect(harness.listRows()).toEqual(harness.rows);
});

test.each(['fatal', 'connection', 'cancel'])('a run that stops (%s) does not move the watermark', async (cause) => {
  const harness = createHarness();
  await harness.run(JOB);
  harness.rows.push(createRow(10, 60));
  harness.onWrite = () => {
    if (cause !== 'cancel') throw createStoreError(cause);
    harness.service.controlRun(harness.runningRunId, { type: 'cancel' });
  };
  const stopped = await harness.run(JOB);
  expect([stopped.status === 'done', stopped.incremental.watermark]).toEqual([false, formatTime(9)]);
  expect(await harness.listWatermarks()).toEqual([formatTime(9)]);
  harness.onWrite = undefined;
  expect(await harness.run(JOB)).toMatchObject({ read: 4, incremental: { watermark: formatTime(60) } });
  expect((await harness.service.getRunDetails(stopped.run)).receipt.resumable).toBe(false);
});

test('a commit whose watermark was not saved is not repeated', async () => {
  const harness = createHarness();
  vi.spyOn(WatermarkStore.prototype, 'saveWatermark').mockRejectedValueOnce(new Error('ENOSPC'));
  expect((await harness.run(HIVE_JOB)).warnings).toMatchObject([{ message: { code: 'incremental.notSaved' } }]);
  expect(await harness.run(HIVE_JOB)).toMatchObject({ read: 10, written: 0, skipped: 10 });
});

test('a stopped run of another range is not superseded, and its resume duplicates nothing', async () => {
  const harness = createHarness();
  await harness.run(HIVE_JOB);
  harness.rows.push(createRow(10, 0), createRow(11, 30));
  harness.disconnectAtRequest(harness.requests.length + 1);
  const stopped = await harness.runInput(HIVE_JOB, { isFullRefresh: true });
  harness.onWrite = undefined;
  expect(await harness.run(HIVE_JOB)).toMatchObject({ written: 1 });
  expect(await harness.resume(stopped)).toMatchObject({ status: 'done', read: 12, written: 1 });
  expect(harness.listRows()).toEqual(harness.rows);
});

test('a resume does not raise the watermark past a row that a finished split has gained', async () => {
  const harness = createHarness([], { splits: [createRows(300), [createRow(300)]], hasPositions: true });
  harness.disconnectAtRequest(3);
  const stopped = await harness.run(JOB);
  harness.onWrite = undefined;
  harness.splits[1].push(createRow(301, 900));
  expect((await harness.resume(stopped)).incremental.watermark).toBe(stopped.incremental.to);
});

test('a numeric watermark does not pass a row that a finished split gains during the run', async () => {
  const harness = createHarness([], { splits: [createRows(1), [createRow(1)]], source: { parallelism: 1 } });
  const job = withIncremental({ field: 'id' });
  const [firstSplit, secondSplit] = harness.splits;
  const pendingRows = [createRow(2), createRow(3)];
  harness.onRead = (splitIndex) => {
    // The writer creates the target before the transfer reads its first split.
    if (splitIndex === 0 || !harness.exists || pendingRows.length === 0) return;
    firstSplit.push(pendingRows.shift());
    secondSplit.push(pendingRows.shift());
  };
  expect(await harness.run(job)).toMatchObject({ read: 3, incremental: { watermark: '1' } });
  await harness.run(job);
  expect(harness.listRows().map(([id]) => id)).toEqual(['0', '1', '2', '3']);
});

test('a run that re-creates a target without an id resets the watermarks of its other transfers', async () => {
  const harness = createHarness();
  const jobs = [{ lt: 5 }, { gte: 5 }].map((bound) => ({
    ...JOB,
    from: { ...JOB.from, filter: [{ field: 'id', ...bound }] },
  }));
  await harness.run({ ...JOB, to: { index: 'other' } });
  for (const job of jobs) await harness.run(job);
  Object.assign(harness, { exists: false, records: new Map() });
  for (const job of jobs) await harness.run(job);
  expect(harness.listRows()).toHaveLength(10);
  expect(await harness.listWatermarks()).toHaveLength(3);
});

test('sources with one URL behind different SSH hosts have separate watermarks', () => {
  const input = createHarness().createJobInput(JOB);
  const getWatermarkId = (host) => {
    const from = { connection: { url: 'jdbc:hive2://localhost', ssh: { host } } };
    return identifyWatermark({ job: parseJobInput(input), from, to: { connection: { url: 'http://fake' } } }, input).id;
  };
  expect(getWatermarkId('eu')).not.toBe(getWatermarkId('us'));
  expect(getWatermarkId('eu')).toBe(getWatermarkId('EU'));
});

test('the receipt of a run that wrote no row claims no sampled rows', async () => {
  const harness = createHarness(undefined, { exists: true });
  const formatRun = async () =>
    formatReceiptLines(await harness.run({ ...JOB, to: { mode: 'create' } }), [], (code) => code).join();
  expect(await formatRun()).toContain('summary.lookedUp');
  expect(await formatRun()).not.toContain('summary.lookedUp');
});

test('a second run is blocked while the first is in progress, and a reset during a run is preserved', async () => {
  const harness = createHarness();
  await harness.run(JOB);
  let secondReceipt;
  harness.onCommit = async () => {
    secondReceipt = await harness.run(JOB);
    await harness.service.resetWatermark(harness.createJobInput(JOB));
  };
  expect((await harness.run(JOB)).status).toBe('done');
  expect(secondReceipt.blockers).toMatchObject([{ message: { code: 'incremental.concurrent' } }]);
  expect(await harness.listWatermarks()).toEqual([]);
});

test.each([
  ['dropped', { exists: false }],
  ['re-created', { datasetId: 'second' }],
])('a target that was %s starts from the beginning, even after a failed run', async (_name, change) => {
  const harness = createHarness(undefined, { datasetId: 'first' });
  await harness.run(JOB);
  expect((await harness.run(JOB)).read).toBe(3);
  Object.assign(harness, change, { records: new Map() });
  harness.disconnectAtRequest(1);
  expect((await harness.run(JOB)).incremental.restartReason).toBe('new-target');
  harness.onWrite = undefined;
  expect((await harness.run(JOB)).read).toBe(10);
});

const ID_JOB = withIncremental({ field: 'id' });
const listValues = (rows) => rows.map(([id, , value]) => `${id} ${value}`);
const createNewRows = (rowCount) => createRows(rowCount).map(([id]) => createRow(Number(id), 100, `new${id}`));

test.each([
  ['fewer rows', ID_JOB, ['a'], ['a'], createNewRows(4)],
  ['more rows and a new id', ID_JOB, ['a'], ['b'], createNewRows(15)],
  ['more rows and no id', ID_JOB, undefined, undefined, createNewRows(15)],
  ['rows inside the lookback', withIncremental({ field: 'id', lookback: 5 }), ['a'], ['a'], createNewRows(7)],
  ['only earlier times', JOB, ['a'], ['b'], createRows(4).map(([id, time]) => [id, time, 'new'])],
])('a re-created source with %s is read from the beginning, once', async (_name, job, oldIds, newIds, newRows) => {
  const harness = createHarness(undefined, { creationIds: oldIds });
  await harness.run(job);
  Object.assign(harness, { splits: [newRows], creationIds: newIds });
  const expected = { status: 'done', read: newRows.length, incremental: { restartReason: 'new-source' } };
  expect(await harness.run(job, { dryRun: true })).toMatchObject(expected);
  expect(await harness.run(job)).toMatchObject({ ...expected, written: newRows.length, verified: true });
  expect(listValues(harness.listRows()).slice(0, newRows.length)).toEqual(listValues(newRows));
  expect((await harness.run(job)).incremental).toMatchObject({ restartReason: undefined, from: expect.any(String) });
});

test.each([
  ['is rebuilt with the same rows', ID_JOB, ['a'], ['b'], 'v9'],
  ['has no id', ID_JOB, undefined, undefined, 'v9'],
  ['has an updated row', ID_JOB, ['a'], ['a'], 'changed'],
  ['gains and loses an index', ID_JOB, ['a', 'b'], ['b', 'c'], 'changed'],
  ['is rebuilt and has a time field', withIncremental({ field: 'at' }), ['a'], ['b'], 'changed'],
])('a source that %s keeps its watermark', async (_name, job, oldIds, newIds, value) => {
  const harness = createHarness(undefined, { creationIds: oldIds });
  await harness.run(job);
  harness.creationIds = newIds;
  harness.rows.splice(9, 1, createRow(9, 9, value), createRow(10));
  expect(await harness.run(job)).toMatchObject({ read: 2, incremental: { restartReason: undefined } });
  expect(await harness.run(job)).toMatchObject({ read: 1, incremental: { restartReason: undefined } });
});

test.each([
  ['epoch seconds', (timeMs) => Math.floor(timeMs / 1000)],
  ['epoch milliseconds', (timeMs) => timeMs],
  ['epoch nanoseconds', (timeMs) => BigInt(timeMs) * 1_000_000n],
  ['a Solr version', (timeMs) => BigInt(timeMs) << 20n],
  ['yyyyMMddHHmmss', (timeMs) => new Date(timeMs).toISOString().replace(/\D/g, '').slice(0, 14)],
])('an update of the newest row keeps a watermark in %s, in a source with no id', async (_name, formatValue) => {
  const startMs = Date.now() - 86_400_000;
  const createVersionedRow = (id, minute) => [`${id}`, `${formatValue(startMs + minute * 60_000)}`, `v${minute}`];
  const rows = [0, 1, 2].map((id) => createVersionedRow(id, id));
  const harness = createHarness(rows, { columns: { id: 'INT', at: 'BIGINT', v: 'STRING' } });
  const job = withIncremental({ field: 'at' });
  await harness.run(job);
  rows[2] = createVersionedRow(2, 30);
  expect(await harness.run(job)).toMatchObject({ read: 1, incremental: { restartReason: undefined } });
});

test('a value that cannot be compared does not count as a row at the watermark', async () => {
  const harness = createHarness([['x', formatTime(0), 'invalid'], ...createRows(10)], { creationIds: ['a'] });
  await harness.run(ID_JOB);
  harness.splits = [[harness.rows[0], ...createNewRows(4)]];
  expect(await harness.run(ID_JOB)).toMatchObject({
    read: 5,
    incremental: { restartReason: 'new-source', watermark: '3' },
  });
});

test('after a re-created source, a plain Hive table gets the new keys, and no key twice', async () => {
  const harness = createHarness([createRow(0), createRow(1), createRow(9)], { creationIds: ['a'] });
  const job = withIncremental({ field: 'id' }, HIVE_JOB);
  await harness.run(job);
  Object.assign(harness, { splits: [[createRow(0), ...createNewRows(3).slice(1), createRow(12)]], creationIds: ['b'] });
  expect(await harness.run(job)).toMatchObject({ status: 'done', read: 4, written: 2, skipped: 1, rejected: 1 });
  expect(harness.listRows().map(([id]) => id)).toEqual(['0', '1', '2', '9', '12']);
});

test('a re-created source is still read from the beginning after a failed run, or a resume', async () => {
  const harness = createHarness(undefined, { creationIds: ['a'], hasPositions: true });
  await harness.run(ID_JOB);
  Object.assign(harness, { splits: [createNewRows(400)], creationIds: ['b'] });
  harness.disconnectAtRequest(harness.requests.length + 2);
  const stopped = await harness.run(ID_JOB);
  harness.onWrite = undefined;
  expect(await harness.resume(stopped)).toMatchObject({ status: 'done', incremental: { watermark: '9' } });

  harness.onCommit = () => harness.disconnectAtRequest(harness.requests.length + 1);
  expect(await harness.run(ID_JOB)).toMatchObject({
    status: 'interrupted',
    incremental: { restartReason: 'new-source' },
  });
  harness.onWrite = harness.onCommit = undefined;
  expect(await harness.run(ID_JOB)).toMatchObject({ status: 'done', read: 400 });
  expect(listValues(harness.listRows())).toEqual(listValues(harness.splits[0]));
});

test('an incremental append converts a page of many cells in parts', async () => {
  const columns = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`c${index}`, 'INT']));
  const harness = createHarness(createRows(1500), {
    columns: { id: 'INT', at: 'TIMESTAMP', v: 'STRING', ...columns },
    pageRows: 1500,
  });
  const addPageSpy = vi.spyOn(NewRows.prototype, 'addPage');
  expect(await harness.run(HIVE_JOB, { dryRun: true })).toMatchObject({ status: 'done', read: 1500 });
  expect(addPageSpy.mock.calls.map(([page]) => page.rowCount)).toEqual([750, 750]);
});

test('the watermark belongs to the filter, the parameters and the target, and not to the lookback', async () => {
  const harness = createHarness();
  const job = { ...JOB, fields: [{ from: 'v', transforms: [{ default: '${tag}' }] }] };
  const countRead = async (otherJob, tag = 'a') => (await harness.runInput(otherJob, { params: { tag } })).read;
  await countRead(job);
  expect(await countRead(withIncremental({ field: 'at' }, job))).toBe(1);
  expect(await countRead(job, 'b')).toBe(10);
  expect(await countRead({ ...job, to: { index: 'other' } })).toBe(10);
  expect(await countRead({ ...job, from: { ...job.from, filter: [{ field: 'id', gt: 0 }] } })).toBe(9);
  expect(await harness.listWatermarks()).toHaveLength(4);
});

test('a relative upper bound on another field invalidates the watermark when it moves', async () => {
  const harness = createHarness();
  const job = { from: { incremental: { field: 'id' }, filter: [{ field: 'at', lt: 'today' }] }, key: ['id'] };
  const runOn = (day) => harness.runInput(job, { referenceTime: `2024-03-0${day}T08:00:00Z` });
  harness.rows[0] = createRow(0, 24 * 60);
  expect([(await runOn(2)).read, (await runOn(2)).read, (await runOn(3)).read]).toEqual([9, 1, 10]);
});

test.each([
  ['BIGINT', ['9007199254740993', '5'], '2', '9007199254740991'],
  ['DECIMAL(9,2)', ['10.25', '9.50'], undefined, '10.25'],
  ['DATE', ['2024-03-05', '9999-12-31'], '36h', '2024-03-03'],
  ['DATE', ['2024-03-05'], '10m', '2024-03-04'],
  ['DATE', ['2024-03-05'], undefined, '2024-03-05'],
  ['TIMESTAMP', ['2024-03-05 01:00:00.000000001', '9999-01-01 00:00:00'], '1h', '2024-03-05 00:00:00.000000001'],
  // Local times from 01:00 occur twice on this day.
  ['TIMESTAMP', ['2023-11-05 01:50:00'], undefined, '2023-11-05 00:50:00'],
  ['STRING', ['2024-03-05 10:00:00', '9999-12-31 00:00:00'], undefined, '2024-03-05 10:00:00'],
])('a %s field with %j and the lookback %s is read again from %s', async (type, values, lookback, from) => {
  const harness = createHarness(
    values.map((value, id) => [`${id}`, value]),
    { columns: { id: 'INT', at: type } },
  );
  const job = {
    ...withIncremental({ field: 'at', lookback }),
    timezone: 'America/New_York',
    fields: [{ from: 'at', skip: true }],
  };
  await harness.run(job);
  expect((await harness.run(job)).incremental.from).toBe(from);
});

test.each([
  [{ ...JOB, to: { mode: 'replace' } }, 'incremental.unsupportedMode'],
  [{ ...JOB, to: { mode: 'sync' } }, 'incremental.unsupportedMode'],
  [{ ...JOB, engine: 'cluster' }, 'incremental.needsLocalEngine'],
  [{ ...JOB, from: { ...JOB.from, where: 'at < current_date' } }, 'incremental.readsCurrentTime'],
  [{ from: JOB.from }, 'incremental.needsKey'],
  [{ ...HIVE_JOB, key: undefined }, 'incremental.needsKey'],
  [withIncremental({ field: 'at', lookback: 10 }), 'incremental.lookback.time'],
  [withIncremental({ field: 'id', lookback: '10m' }), 'incremental.lookback.number'],
  [withIncremental({ field: 'v', lookback: '10m' }), 'incremental.lookback.text'],
])('%j is refused with %s', async (job, code) => {
  const { blockers, error } = await createHarness().run(job);
  expect([error.class, blockers?.[0].message.code ?? error.code]).toEqual(['usage', code]);
});

test('a watermark file has a version, and a damaged file blocks the run until it is reset', async () => {
  const harness = createHarness();
  await harness.run(JOB);
  const directory = join(harness.dataDirectory, 'watermarks');
  const file = join(directory, readdirSync(directory)[0]);
  expect(Object.keys(JSON.parse(readFileSync(file, 'utf8'))).join(' ')).toBe(
    'version id field value from to params run updatedAt rowDigest targetDigest comparison jobFileDigest mappingDigest',
  );
  writeFileSync(file, '{');
  expect((await harness.run(JOB)).error.code).toBe('store.damaged');
  expect(await harness.service.resetWatermark(harness.createJobInput(JOB))).toBe(true);
  expect((await harness.run(JOB)).read).toBe(10);
});

test('another job file restarts the read only if its mapping differs', async () => {
  const harness = createHarness();
  const remappedJob = { ...JOB, fields: [{ from: 'at', skip: true }] };
  const runFile = async (job, file) => (await harness.runInput(job, { file })).incremental.restartReason;
  await runFile(JOB, '/jobs/first.yaml');
  expect(await runFile(JOB, '/jobs/moved.yaml')).toBeUndefined();
  expect(await runFile(remappedJob, '/jobs/moved.yaml')).toBeUndefined();
  expect(await runFile(JOB, '/jobs/second.yaml')).toBe('changed-comparison');
});
