import { expect, test } from 'vitest';
import { createTestHarness, createStoreError, createNumberedRows } from '../test-harness.fixture.ts';
import { KeyMatcher, MAX_LISTED_MISMATCHES } from './match-rows.ts';

test.each([
  [true, 500],
  [false, 0],
])(
  'verify retries after connection errors and counts each row once (positions: %s)',
  async (hasPositions, expectedPosition) => {
    const harness = createTestHarness({ hasPositions, splits: [[['99999', 'too big'], ...createNumberedRows(1000)]] });
    const job = { fields: [{ from: 'id', type: 'short' }] };
    await harness.run(job);
    let scanCount = 0;
    harness.readCalls = [];
    harness.onRead = (_, offset) =>
      offset === 500 && harness.readCalls.length === 1 ? Promise.reject(createStoreError('connection')) : undefined;
    harness.onScanned = () => (scanCount++ === 0 ? Promise.reject(createStoreError('connection')) : undefined);
    const report = await harness.verify(job);
    expect(report).toMatchObject({ sourceRows: 1001, targetRows: 1000, rejected: 1, missing: 1, extra: 0 });
    expect([report.mismatches.length, harness.readCalls[1], scanCount]).toEqual([1, [0, expectedPosition], 2]);
  },
);

test('verify matches thousands of rows that have the same key and are stored separately', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(3000).map(([, v]) => ['1', v])] });
  const job = { to: { hive: 'jdbc:hive2://other' }, key: ['id'] };
  await harness.run(job);
  const [changedId, deletedId] = [...harness.records.keys()].slice(-2);
  harness.records.set(changedId, ['1', 'changed']).delete(deletedId);
  expect((await harness.verify(job)).mismatches).toEqual([
    { kind: 'different', key: '1', fields: ['v'] },
    { kind: 'missing', key: '1' },
  ]);
});

test('no more rows are retained for one key than a report lists', () => {
  const matcher = new KeyMatcher('k', { mode: 'append', mergesByKey: false, listDifferentFields: () => ['v'] });
  for (const isStored of [false, true])
    for (let index = 0; index < 3 * MAX_LISTED_MISMATCHES; index++)
      matcher.add({ isStored, key: 'k', destinationHash: 0, valueHashes: Uint32Array.of(index) });
  const mismatches = [...matcher.listMismatches()];
  expect([mismatches.length, mismatches.filter(({ fields }) => fields).length]).toEqual([
    3 * MAX_LISTED_MISMATCHES,
    MAX_LISTED_MISMATCHES,
  ]);
});
