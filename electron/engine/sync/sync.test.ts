import { readdirSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { createColumn } from '#shared/model/batch.ts';
import { createNumberedRows, createStoreError, createTestHarness, withExistingRows } from '../test-harness.fixture.ts';
import { ChangedRows } from './changed-rows.ts';

const JOB = { to: { mode: 'sync' }, key: ['id'] };

/** Creates a harness whose target has the rows 0 to 9. */
const createSyncHarness = (splits, overrides) =>
  createTestHarness({ splits, ...withExistingRows(createNumberedRows(10)), ...overrides });

const createDocumentBatch = (documents) => ({
  rowCount: documents.length,
  ids: createColumn(documents.map(([id]) => id)),
  values: {
    document: createColumn(
      documents.map(([, document]) => JSON.stringify(document)),
      'json',
    ),
  },
});

const listBlockerCodes = ({ blockers = [] }) => blockers.map(({ message }) => message.code);

test('a sync whose only change is a delete writes no row', async () => {
  const harness = createSyncHarness([createNumberedRows(9)]);
  expect(await harness.run(JOB)).toMatchObject({
    status: 'done',
    written: 0,
    deleted: 1,
    unchanged: 9,
    verified: true,
  });
  expect([harness.listRows(), harness.requests]).toEqual([createNumberedRows(9), [1]]);
});

test('a key that reappears in the second read is retained', async () => {
  const harness = createSyncHarness([createNumberedRows(4), createNumberedRows(4, 4)]);
  harness.onRead = () => void (harness.readCalls.length === 3 && harness.splits[1].push(['8', 'v8']));
  expect(await harness.run(JOB)).toMatchObject({ status: 'done', deleted: 1, unchanged: 8 });
  expect(harness.listRows()).toEqual(createNumberedRows(9));
});

test('restarted reads count each row and record once', async () => {
  const harness = createSyncHarness([[['0', 'changed'], ...createNumberedRows(3, 1)]], { pageRows: 2 });
  let scanCount = 0;
  harness.onRead = (_, offset) =>
    offset === 2 && harness.readCalls.length === 1 ? Promise.reject(createStoreError('connection')) : undefined;
  harness.onScanned = () => (scanCount++ === 0 ? Promise.reject(createStoreError('connection')) : undefined);
  expect((await harness.run(JOB)).error).toMatchObject({ code: 'sync.wouldShrink', params: { deleted: 6, total: 10 } });
  harness.readCalls = [];
  const receipt = await harness.run({ ...JOB, to: { mode: 'sync', allowShrink: true } });
  expect(receipt).toMatchObject({ read: 4, updated: 1, deleted: 6, unchanged: 3 });
});

test('a source that returns fewer rows than it counts deletes nothing', async () => {
  const harness = createSyncHarness([createNumberedRows(9)], { source: { auditRowCount: async () => 10 } });
  expect((await harness.run(JOB)).error.code).toBe('check.sourceCount');
  expect(harness.records.size).toBe(10);
});

test('a key with records inside and outside the delete scope is not deleted', async () => {
  const documents = [
    ['0', { id: 0, v: 'v0' }],
    ['1', { id: 1, v: 'v1' }],
    ['1', { id: 1, v: 'other' }],
  ];
  const harness = createSyncHarness([createNumberedRows(1)], {
    target: { scanRecords: () => [createDocumentBatch(documents)] },
  });
  const from = { filter: [{ field: 'v', startsWith: 'v' }] };
  const receipt = await harness.run({ ...JOB, from, to: { mode: 'sync', deleteScope: 'filter' } });
  expect([receipt.error?.code, harness.requests]).toEqual(['sync.duplicateRecords', []]);
});

test('a document with several objects at a mapped member differs in that member only', async () => {
  const documents = [
    ['0', { owner: [{ name: 'v0' }, { name: 'other' }], id: 0 }],
    ['1', { owner: { name: 'v1' }, id: 1 }],
    ['2', { id: 2, owner: 'scalar' }],
  ];
  const harness = createSyncHarness([[...createNumberedRows(2), ['2', null]]], {
    target: { scanRecords: () => [createDocumentBatch(documents)] },
  });
  const { mismatches } = await harness.verify({ ...JOB, fields: [{ from: 'v', to: 'owner.name' }] });
  expect(mismatches.toSorted((left, right) => left.key - right.key)).toEqual(
    ['0', '2'].map((key) => ({ kind: 'different', key, fields: ['owner.name'] })),
  );
});

test('the spooled source rows have no directory entry that a kill could leave', async () => {
  const harness = createSyncHarness([createNumberedRows(11)]);
  let files;
  harness.onWrite = () => void (files = readdirSync(harness.dataDirectory, { recursive: true }));
  await harness.run(JOB);
  expect(files.filter((file) => /work.sync/.test(file))).toEqual([expect.stringMatching(/work.sync$/)]);
});

describe('the plan', () => {
  test.each([
    ['SELECT * FROM s WHERE id > 5', ['sync.needsScope']],
    ['select * from (select * from s limit 5) t', ['sync.needsScope']],
    ["SELECT id, 'where' AS `limit` FROM s -- where", []],
  ])('needs a delete scope only if the query excludes rows: %s', async (query, expectedCodes) => {
    const harness = createSyncHarness([createNumberedRows(10)]);
    expect(listBlockerCodes(await harness.run({ ...JOB, from: { table: undefined, query } }))).toEqual(expectedCodes);
  });

  const filter = [{ field: 'v', eq: 'v1' }];
  const scopedTarget = { mode: 'sync', deleteScope: 'filter' };
  test.each([
    ['sync.needsLocalEngine', { engine: 'cluster' }, {}],
    [
      'sync.explode',
      { fields: [{ from: 'v', shape: 'explode' }] },
      { columns: { id: 'INT', v: 'ARRAY<INT>' }, splits: [[['1', '[1]']]] },
    ],
    ['sync.altersRecords', {}, { writePlan: { altersRecords: true } }],
    ['sync.uncomparableField', {}, { writePlan: { uncomparableFields: [1] } }],
    ['sync.scopeNeedsFilter', { to: scopedTarget }, {}],
    ['sync.scopeField', { from: { filter }, to: scopedTarget, fields: [{ from: 'v', transforms: ['upper'] }] }, {}],
  ])('is blocked by %s', async (code, settings, overrides) => {
    const harness = createSyncHarness([createNumberedRows(10)], overrides);
    expect(listBlockerCodes(await harness.run({ ...JOB, ...settings }))).toContain(code);
    expect(harness.requests).toEqual([]);
  });

  test('is blocked while the same transfer is running', async () => {
    const harness = createSyncHarness([createNumberedRows(11)]);
    let concurrentReceipt;
    harness.onWrite = async () => {
      harness.onWrite = undefined;
      concurrentReceipt = await harness.run(JOB);
    };
    expect((await harness.run(JOB)).status).toBe('done');
    expect(listBlockerCodes(concurrentReceipt)).toEqual(['sync.concurrent']);
  });
});

test('a sync cannot be exported as a script', async () => {
  const { service, createJobInput, call } = createSyncHarness([createNumberedRows(10)]);
  await expect(service.exportJob(createJobInput(JOB), call)).rejects.toThrow('sync.needsLocalEngine');
});

test('a sync that opens its writer for no changed row reads no split ahead', async () => {
  const readSpy = vi.spyOn(ChangedRows.prototype, 'read');
  const harness = createTestHarness({ splits: [[]] });
  expect(await harness.run({ to: { mode: 'sync' }, key: ['id'] })).toMatchObject({ status: 'done', written: 0 });
  expect([harness.exists, readSpy.mock.calls]).toEqual([true, []]);
});
