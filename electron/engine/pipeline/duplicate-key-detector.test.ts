import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseHiveColumns } from '#shared/mapping/transfer.fixture.ts';
import { createColumn } from '#shared/model/batch.ts';
import { createTestHarness, createNumberedRows } from '../test-harness.fixture.ts';
import { DuplicateKeyDetector } from './duplicate-key-detector.ts';

/** Creates a harness whose source ids are unique only within each partition. */
function createPartitionedHarness(splits, overrides) {
  const [id, part] = parseHiveColumns({ id: 'INT', v: 'STRING' });
  const fields = [id, { ...part, metadata: true }];
  const getSchema = async () => ({ store: 'hive', fields, key: ['id'], timezone: 'UTC', findings: [] });
  return createTestHarness({ splits, source: { getSchema }, ...overrides });
}

const DUPLICATE_KEY_ERROR = { code: 'mapping.shared-key-wider', params: { key: 'id', value: '250', wider: 'v, id' } };

test('rows never overwrite each other under an implicit key', async () => {
  const harness = createPartitionedHarness([
    createNumberedRows(300),
    [...createNumberedRows(400, 1000), ['250', 'other']],
  ]);
  expect(await harness.run()).toMatchObject({ status: 'failed', error: DUPLICATE_KEY_ERROR });
  expect(harness.records.get('250')).toEqual(['250', 'v250']);
  expect(await harness.run({}, { dryRun: true })).toMatchObject({ status: 'failed', error: DUPLICATE_KEY_ERROR });
  expect(await harness.run({ key: ['id'] })).toMatchObject({ status: 'done', written: 701 });
  expect(await harness.run({ to: { index: 'i-{v}' } })).not.toMatchObject({ error: DUPLICATE_KEY_ERROR });
});

test.each([
  ['no duplicate', [], 'done'],
  ['a duplicate of an earlier key', [['250', 'other']], 'failed'],
])('a resume distinguishes rows that it reads again from %s', async (_, extraRows, status) => {
  const harness = createPartitionedHarness(
    [createNumberedRows(300), [...createNumberedRows(2000, 1000), ...extraRows]],
    { hasPositions: true },
  );
  harness.source.parallelism = 1;
  harness.disconnectAtRequest(12);
  const interrupted = await harness.run();
  expect(interrupted.status).toBe('interrupted');
  harness.onWrite = undefined;
  const receipt = await harness.resume(interrupted);
  expect([receipt.status, receipt.error?.code]).toEqual([
    status,
    extraRows.length > 0 ? DUPLICATE_KEY_ERROR.code : undefined,
  ]);
  expect(existsSync(join(harness.dataDirectory, 'runs', receipt.run, 'keys'))).toBe(false);
});

test('a duplicate key is detected immediately beyond the in-memory limit, unless its row was rolled back', async () => {
  const mapping = { writeSchema: { inputs: [] }, implicitKey: { names: ['id'], distinguishingNames: [] } };
  using detector = new DuplicateKeyDetector(join(createTestHarness().dataDirectory, 'keys'), mapping);
  const addKeys = (splitIndex, ids) =>
    detector.addBatch({ splitIndex, startOffset: 0, batch: { ids: createColumn(ids), columns: [] } });
  await detector.retainWhere(() => false);
  await addKeys(0, [...Array.from({ length: 100_000 }, (_, index) => `k${index}`), 'é"']);
  await addKeys(1, ['b']);
  await detector.retainWhere(({ splitIndex }) => splitIndex === 0);
  await addKeys(1, ['b', null, null]);
  await expect(addKeys(2, ['é"'])).rejects.toMatchObject({ record: { params: { value: 'é"' } } });
});
