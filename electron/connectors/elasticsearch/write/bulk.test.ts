import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createColumn } from '#shared/model/batch.ts';
import { ByteWriter, decodeText, encodeText } from '#shared/values/bytes.ts';
import { BulkEncoder } from './bulk-encoder.ts';
import { scanBulkReply } from './bulk-request.ts';
import { compileRouter } from './index-router.ts';
import { quoteLongNumbers } from './long-numbers.ts';

const PROPERTY_OPTIONS = { seed: 1, numRuns: 200 };
const text = fc.string({ unit: 'binary' });
const cell = fc.oneof(text, fc.constantFrom(null, undefined));
const createField = (path, nulls) => ({ path, nulls, type: { kind: 'string' }, from: path.join('.'), exists: false });
const writeSchema = {
  fields: [createField(['a"\n'], 'auto'), createField(['o', 'b'], 'omit'), createField(['o', 'p', 'c'], 'write')],
  key: [],
};

function encodeBulkLines(mode, id, cells) {
  const batch = {
    rowCount: 1,
    columns: cells.map((value) => createColumn([value])),
    ids: createColumn([id]),
    inputs: new Map(),
  };
  const out = new ByteWriter();
  new BulkEncoder({ mode }, writeSchema).compileRowEncoder(batch, { isDataStream: false, hasPipeline: false })(0, out);
  return decodeText(out.getBytes())
    .split('\n')
    .map((line) => line && JSON.parse(line));
}

test('encodes any row as two JSON lines that follow the NULL policies', async () => {
  await fc.assert(
    fc.property(text, cell, cell, cell, (_id, a, b, c) => {
      const inner = { b: b ?? undefined, p: c === undefined ? undefined : { c } };
      const newDocument = { 'a"\n': a ?? undefined, o: inner.b === undefined && !inner.p ? undefined : inner };
      expect(encodeBulkLines('append', _id, [a, b, c])).toEqual([{ index: { _id } }, newDocument, '']);
      expect(encodeBulkLines('upsert', _id, [a, b, c])).toEqual([
        { update: { _id, retry_on_conflict: 3 } },
        { doc: { ...newDocument, 'a"\n': a }, ...(a === null ? { upsert: newDocument } : { doc_as_upsert: true }) },
        '',
      ]);
      expect(encodeBulkLines('delete', _id, [a, b, c])).toEqual([{ delete: { _id } }, '']);
    }),
    PROPERTY_OPTIONS,
  );
});

test('preserves the index of each item in a bulk response', async () => {
  const item = fc.record(
    { status: fc.integer({ min: 200, max: 599 }), error: fc.record({ reason: text }) },
    { requiredKeys: ['status'] },
  );
  await fc.assert(
    fc.property(
      fc.array(item),
      fc.constantFrom('index', 'create', 'delete'),
      fc.constantFrom(0, 1),
      (items, actionName, indent) => {
        const reply = encodeText(
          JSON.stringify({ took: 3, items: items.map((bulkItem) => ({ [actionName]: bulkItem })) }, null, indent),
        );
        const { statuses, details } = scanBulkReply(reply, items.length);
        expect([...statuses].map((status, index) => details.get(index) ?? { status })).toEqual(items);
        expect(() => scanBulkReply(reply, items.length + 1)).toThrow('es.write.miscounted');
      },
    ),
    PROPERTY_OPTIONS,
  );
});

function quoteNumbers(json) {
  const out = new ByteWriter();
  const bytes = encodeText(json);
  quoteLongNumbers(bytes, 0, bytes.length, out);
  return decodeText(out.getBytes());
}

test('only a fraction that a double would round is quoted', async () => {
  expect(quoteNumbers('0.30000000000000004')).toBe('0.30000000000000004');
  expect(quoteNumbers('900719925474099.31')).toBe('"900719925474099.31"');
  expect(
    quoteNumbers('[9223372036854775807,"1234567890123456.7891",0.10000000000000000000,-1234567890123456.7891]'),
  ).toBe('[9223372036854775807,"1234567890123456.7891",0.10000000000000000000,"-1234567890123456.7891"]');
  await fc.assert(
    fc.property(fc.json(), (json) => quoteNumbers(json) === json),
    PROPERTY_OPTIONS,
  );
});

test('rejects row values that would route to an index outside the pattern', () => {
  const values = ['Web', 'web', '.security', 'a,b', '*', '_all', '', 'web.forager_x', 'db'];
  const batch = { inputs: new Map([['{app}', createColumn(values)]]) };
  const { groups, rejected } = compileRouter('{app}')(batch, Uint32Array.from(values.keys()));
  expect(Object.fromEntries(groups)).toEqual({ web: [0, 1], db: [8] });
  expect(rejected.map(({ row, field }) => [row, field])).toEqual([2, 3, 4, 5, 6, 7].map((row) => [row, 'app']));
});
