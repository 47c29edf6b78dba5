import { existsSync, globSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTestHarness, createStoreError, createNumberedRows } from '../engine/test-harness.fixture.ts';
import { createSpillDirectory } from '../persistence/runs/spill-directory.ts';

const REJECTED_VALUE = '987654321';
const narrowIdJob = { fields: [{ from: 'id', type: 'short' }] };
const createHarness = () => createTestHarness({ splits: [[[REJECTED_VALUE, 'v'], ...createNumberedRows(3)]] });

function advanceDays(days) {
  vi.setSystemTime(Date.now() + days * 86_400_000);
  onTestFinished(() => vi.useRealTimers());
}

const listFilesWithValue = ({ dataDirectory }) =>
  globSync(join(dataDirectory, 'runs/*/*.*')).filter((file) => readFileSync(file, 'utf8').includes(REJECTED_VALUE));

test('no file contains a rejected value after 30 days, and the receipt remains', async () => {
  const harness = createHarness();
  const receipt = await harness.run(narrowIdJob);
  advanceDays(29);
  expect(await harness.service.pruneRowData()).toBe(0);
  expect(listFilesWithValue(harness)).toContain(receipt.rejects);
  advanceDays(2);
  expect(await harness.service.pruneRowData()).toBe(1);
  expect(listFilesWithValue(harness)).toEqual([]);
  expect(await harness.service.getRunDetails(receipt.run)).toMatchObject({
    receipt: { written: 3, rejected: 1 },
    rejectGroups: [{ field: 'id', count: 1 }],
  });
  await expect(harness.replay(receipt)).rejects.toThrow('run.rejectsPruned');
});

test('rejects are retained beyond the retention period while a replay of them is resumable', async () => {
  const harness = createHarness();
  const firstReceipt = await harness.run(narrowIdJob);
  harness.onWrite = () => Promise.reject(createStoreError('connection'));
  const replay = await harness.replay(firstReceipt);
  harness.onWrite = undefined;
  advanceDays(31);
  expect(await harness.service.pruneRowData()).toBe(0);
  expect(await harness.resume(replay)).toMatchObject({ status: 'done', written: 1 });
  expect(await harness.service.pruneRowData()).toBe(1);
});

test('the spill files of a killed verify expire, and those of a running one do not', async () => {
  const { dataDirectory, service } = createHarness();
  await service.setRetentionDays(1);
  const files = [
    join(await createSpillDirectory(dataDirectory), 'rows-0'),
    join(await createSpillDirectory(dataDirectory), 'rows-0'),
  ];
  for (const file of files) writeFileSync(file, REJECTED_VALUE);
  advanceDays(2);
  utimesSync(files[1], new Date(), new Date());
  await service.pruneRowData();
  expect(files.map((file) => existsSync(file))).toEqual([false, true]);
});

test('a damaged setting prunes nothing', async () => {
  const harness = createHarness();
  const { rejects } = await harness.run(narrowIdJob);
  writeFileSync(join(harness.dataDirectory, 'retention.json'), '{"version":1,"da');
  advanceDays(31);
  await expect(harness.service.pruneRowData()).rejects.toThrow('store.damaged');
  expect(listFilesWithValue(harness)).toContain(rejects);
});

test.each([0, -1, 1.5, NaN, 1e9])('a retention period of %s days is rejected', async (days) => {
  await expect(createHarness().service.setRetentionDays(days)).rejects.toThrow('retention.badDays');
});
