import { expect, test } from 'vitest';
import { createMapType, STRING } from '#shared/connectors/hbase/cell-types.ts';
import { packSpan } from '#shared/connectors/hbase/family-map.ts';
import { createIndexSource } from '#shared/mapping/transfer.fixture.ts';
import { createColumn } from '#shared/model/batch.ts';
import { ByteWriter, decodeText, encodeText } from '#shared/values/bytes.ts';
import { createTestHarness, createNumberedRows } from '../test-harness.fixture.ts';

const narrowIdField = { from: 'id', type: 'byte' };
const listBlockers = ({ blockers = [] }) => blockers.map(({ message }) => [message.code, message.params.field]);

/** Creates a harness whose source returns one batch. */
const createSingleBatchHarness = ({ schema, batch }, sampleBatch = batch) =>
  createTestHarness({
    source: {
      getSchema: async () => schema,
      readSample: async () => ({ batches: [sampleBatch] }),
      async *read() {
        yield batch;
      },
    },
  });

test('a failed run can be replayed only with a key, because a rerun sends the same rows again', async () => {
  const harness = createTestHarness({ splits: [[...createNumberedRows(3), ['300', 'too big']]] });
  const strictJob = { fields: [narrowIdField], to: { maxRejects: 0 } };
  const keylessReceipt = await harness.run(strictJob);
  expect(keylessReceipt).toMatchObject({ status: 'failed', rejected: 1 });
  const expectedBlockers = [['plan.replayDoubles', undefined]];
  expect(listBlockers(await harness.replay(keylessReceipt))).toEqual(expectedBlockers);
  expect(listBlockers(await harness.replay(keylessReceipt, { key: ['v'] }))).toEqual(expectedBlockers);
  await harness.run();
  expect(harness.listRows()).toEqual(harness.splits[0]);

  const keyedReceipt = await harness.run({ ...strictJob, key: ['v'] });
  expect(listBlockers(await harness.replay(keyedReceipt))).toEqual(expectedBlockers);
  expect(await harness.replay(keyedReceipt, { key: ['v'] })).toMatchObject({ status: 'done', written: 1 });
});

test('a replay is blocked by any field that a filtered read of documents may have omitted', async () => {
  const harness = createSingleBatchHarness(
    createIndexSource({ id: { type: 'long' }, v: { type: 'keyword' } }, ['{"id":1}', '{"id":300}']),
  );
  const selectFields = (...fields) => ({ otherFields: 'skip', fields });
  const firstReceipt = await harness.run({ fields: [narrowIdField, { from: 'v', skip: true }] });
  expect(listBlockers(await harness.replay(firstReceipt))).toEqual([['plan.notInRejects', 'v']]);
  expect(listBlockers(await harness.replay(firstReceipt, selectFields({ from: '_source', to: 'doc' })))).toEqual([
    ['plan.notInRejects', '_source'],
  ]);

  const selectiveReceipt = await harness.run(selectFields(narrowIdField));
  const unseenField = { from: 'unseen', type: 'keyword' };
  expect(listBlockers(await harness.replay(selectiveReceipt, selectFields({ from: 'id' }, unseenField)))).toEqual([
    ['plan.notInRejects', 'unseen'],
  ]);
  expect(await harness.replay(selectiveReceipt, selectFields({ from: 'id' }))).toMatchObject({
    status: 'done',
    written: 1,
  });
});

test('a cell with an empty qualifier stays rejected until the job lists its family', async () => {
  const packed = new ByteWriter();
  for (const bytes of ['', 'bare'].map(encodeText)) packSpan(bytes, 0, bytes.length, packed);
  const untyped = { encoding: 'text' };
  const fields = [
    { name: ':key', type: STRING, untyped, metadata: true, portableName: 'row_key' },
    { name: 'f:', type: createMapType(STRING, STRING), untyped, optional: true, portableName: 'f' },
  ];
  const createByteColumn = (...texts) => ({ ...createColumn(texts), form: 'bytes' });
  const keyColumn = [':key', createByteColumn('a', 'b')];
  const reason = { code: 'hbase.emptyQualifier', params: { name: 'f:' } };
  const columns = new Map([keyColumn, ['f:', createByteColumn(undefined, decodeText(packed.getBytes()))]]);
  const harness = createSingleBatchHarness(
    {
      schema: { store: 'hbase', fields, key: [':key'], findings: [] },
      batch: { rowCount: 2, columns, problems: [{ row: 1, field: 'f:', reason }] },
    },
    { rowCount: 2, columns: new Map([keyColumn]) },
  );
  const firstReceipt = await harness.run();
  const replayReceipt = await harness.replay(firstReceipt, { to: { maxRejects: 1 } });
  expect([replayReceipt.written, harness.readRejects(replayReceipt)]).toMatchObject([0, [reason]]);
  expect(await harness.replay(replayReceipt, { fields: [{ from: 'f:' }] })).toMatchObject({
    status: 'done',
    written: 1,
  });
  expect(harness.records.get('b').join()).toContain('bare');
});

test('a value that the reader could not return is not replayed as NULL', async () => {
  const problems = [{ row: 1, field: 'v', reason: { code: 'value.unknown-field' } }];
  const columns = new Map([
    ['id', createColumn(['1', '2'])],
    ['v', createColumn(['a', null])],
  ]);
  const harness = createTestHarness({
    source: { read: () => ReadableStream.from([{ rowCount: 2, columns, problems }]) },
  });
  const firstReceipt = await harness.run();
  const replayReceipt = await harness.replay(firstReceipt, { to: { maxRejects: 1 } });
  expect([replayReceipt.written, harness.readRejects(replayReceipt)]).toMatchObject([
    0,
    [{ field: 'v', code: 'run.neverRead' }],
  ]);
  expect(await harness.replay(firstReceipt, { fields: [{ from: 'v', skip: true }] })).toMatchObject({ written: 1 });
});

test('a replay through a job with another key is blocked', async () => {
  const harness = createTestHarness({
    splits: [
      [
        ['1', 'a'],
        [null, 'b'],
      ],
    ],
  });
  const receipt = await harness.run({ key: ['id'] });
  const { blockers } = await harness.replay(receipt, { key: ['v'] });
  expect(blockers).toMatchObject([{ message: { code: 'plan.replayKeyChanged' } }]);
  expect([...harness.records.keys()]).toEqual(['1']);
});
