import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { listMappingMembers } from '../connectors/elasticsearch/field-types.ts';
import { createSchemaSnapshot, findSchemaDrift } from '../mapping/drift.ts';
import { mapFields } from '../mapping/map-fields.ts';
import { createIndexSource, createTableSource, parseHiveColumns } from '../mapping/transfer.fixture.ts';
import { editJob } from './edit-job.ts';
import { parseJob } from './parse-job.ts';
import { reviewDrift } from './review-drift.ts';

const HIVE = { hive: 'warehouse', table: 't' };
const SEARCH = { elasticsearch: 'search', index: 'i' };
const OLD_COLUMNS = { id: 'INT', buyer: 'STRING', total: 'INT' };
const createTable = (columns) => createTableSource(columns).schema;
const createTarget = (store, overrides) => ({
  store,
  exists: false,
  fields: [],
  addsFields: true,
  findings: [],
  ...overrides,
});
const EXISTING_TABLE = createTarget('hive', { exists: true, fields: parseHiveColumns(OLD_COLUMNS), addsFields: false });

/** Runs a job on `oldSource`, and reviews it against `newSource`. `apply` returns the job and the columns after a fix. */
function review(oldSource, newSource, target, settings) {
  const text = stringify({ version: 1, from: oldSource.store === 'hive' ? HIVE : SEARCH, to: HIVE, ...settings });
  function mapJob(jobText, source) {
    const job = parseJob(jobText, {});
    const mapping = mapFields({
      job,
      source,
      target: { ...target, addsFields: job.to.addColumns ?? target.addsFields },
    });
    const columns = mapping.writeSchema.fields.map(({ from, path, type }) => `${from}>${path} ${type.native.name}`);
    return {
      job,
      mapping,
      target,
      columns,
      isBlocked: mapping.findings.some(({ severity }) => severity === 'blocked'),
    };
  }
  const baseline = { run: 'r', fields: createSchemaSnapshot(oldSource, mapJob(text, oldSource).mapping.fields) };
  const drift = reviewDrift(findSchemaDrift(baseline, newSource), mapJob(text, newSource));
  return {
    ...drift,
    summary: drift.changes.map(({ field, effect, fixes }) =>
      [field, effect.code, ...fixes.map(({ label }) => label.code)].join(' ').replace(/\w+\.(effect|fix)\./g, ''),
    ),
    oldColumns: mapJob(text, oldSource).columns,
    apply: ({ edits }, source = newSource) => mapJob(editJob(text, edits), source),
  };
}

test('added, removed and retyped fields are listed at any depth, and an unchanged source has no drift', () => {
  const oldSource = createTable({ a: 'INT', s: 'ARRAY<STRUCT<x:INT,y:INT>>' });
  const baseline = { run: 'r', fields: createSchemaSnapshot(oldSource) };
  expect(findSchemaDrift(baseline, oldSource)).toBeUndefined();
  expect(findSchemaDrift(baseline, createTable({ s: 'ARRAY<STRUCT<x:BIGINT,y:INT>>', b: 'DATE' })).changes).toEqual([
    { field: 'a', oldType: 'INT' },
    { field: 's.x', oldType: 'INT', newType: 'BIGINT' },
    { field: 'b', newType: 'DATE' },
  ]);
});

test('each fix for a field with no column unblocks the job', () => {
  const { summary, changes, lockFix, apply, oldColumns } = review(
    createTable(OLD_COLUMNS),
    createTable({ ...OLD_COLUMNS, phone: 'STRING' }),
    EXISTING_TABLE,
  );
  expect(summary).toEqual(['phone noColumn addColumn skip']);
  const [added, ...others] = [...changes[0].fixes, lockFix].map((fix) => apply(fix));
  expect(added).toMatchObject({ isBlocked: false, columns: [...oldColumns, 'phone>phone STRING'] });
  expect(others).toMatchObject([0, 1].map(() => ({ isBlocked: false, columns: oldColumns })));
});

test.each([
  [{}, 'unfilled rename'],
  [{ fields: [{ from: 'buyer', transforms: ['trim'] }] }, 'listed rename skip'],
])('a renamed field keeps its column: %j', (settings, expected) => {
  const { summary, changes, apply } = review(
    createTable(OLD_COLUMNS),
    createTable({ id: 'INT', client: 'STRING', total: 'INT' }),
    EXISTING_TABLE,
    settings,
  );
  expect(summary[0]).toBe(`buyer ${expected}`);
  expect(apply(changes[0].fixes[0])).toMatchObject({
    isBlocked: false,
    columns: ['id>id INT', 'client>buyer STRING', 'total>total INT'],
  });
});

test('a rename is not offered for a field that a rule hashes, because the new name would be written in clear', () => {
  const rules = [{ match: 'buyer', transforms: [{ hash: 'sha256' }] }];
  const { summary } = review(
    createTable(OLD_COLUMNS),
    createTable({ id: 'INT', client: 'STRING', total: 'INT' }),
    EXISTING_TABLE,
    { rules },
  );
  expect(summary[0]).toBe('buyer unfilled');
});

test('a retyped field can get a new column, keep its type in a new target, or be retyped by a replace', () => {
  const sources = [createTable(OLD_COLUMNS), createTable({ ...OLD_COLUMNS, total: 'BIGINT' })];
  const intoTable = review(...sources, EXISTING_TABLE);
  expect(intoTable.summary).toEqual(['total keepsType newField skip']);
  expect(intoTable.apply(intoTable.changes[0].fixes[0])).toMatchObject({
    isBlocked: false,
    columns: expect.arrayContaining(['total>total_bigint BIGINT']),
  });

  const intoNewTable = review(...sources, createTarget('hive'));
  expect(intoNewTable.summary).toEqual(['total writtenAs keepType']);
  expect(intoNewTable.apply(intoNewTable.changes[0].fixes[0]).columns).toEqual(intoNewTable.oldColumns);

  const index = createTarget('elasticsearch', {
    exists: true,
    fields: listMappingMembers({ total: { type: 'integer' } }),
  });
  const intoIndex = review(...sources, index, { to: { ...SEARCH, mode: 'replace' } });
  expect(intoIndex.summary).toEqual(['total keepsType retype newField skip']);
  expect(intoIndex.apply(intoIndex.changes[0].fixes[0]).job.to.retype).toEqual(['total']);
});

test('locking keeps the columns of a nested source, and omits the members that it gains later', () => {
  const keyword = { type: 'keyword' };
  const createIndex = (extra) =>
    createIndexSource({
      a: keyword,
      items: { type: 'nested', properties: { sku: keyword, ...extra } },
      o: { properties: { x: keyword, ...extra } },
      ...extra,
    }).schema;
  const { lockFix, apply, oldColumns } = review(createIndex(), createIndex({ phone: keyword }), createTarget('hive'));
  expect(apply(lockFix, createIndex({ phone: keyword, email: keyword }))).toMatchObject({
    isBlocked: false,
    columns: oldColumns,
  });
});

test.each(['MAP<STRING,STRING>', 'STRING'])('locking keeps a %s column from which a member is extracted', (type) => {
  const sources = [createTable({ labels: type }), createTable({ labels: type, phone: 'STRING' })];
  const { lockFix, apply, oldColumns } = review(...sources, createTarget('hive'), { fields: [{ from: 'labels.a' }] });
  expect(oldColumns).toHaveLength(2);
  expect(apply(lockFix).columns.toSorted()).toEqual(oldColumns.toSorted());
});

test('locking is not offered while it would override a blocker about a misspelt skip', () => {
  const sources = [createTable(OLD_COLUMNS), createTable({ ...OLD_COLUMNS, phone: 'STRING' })];
  expect(
    review(...sources, createTarget('hive'), { fields: [{ from: 'buyyer', skip: true }] }).lockFix,
  ).toBeUndefined();
});

test('locking is not offered if listing the id would let it expose a skipped value', () => {
  const keyword = { type: 'keyword' };
  const sources = [{ email: keyword }, { email: keyword, phone: keyword }].map(
    (fields) => createIndexSource(fields).schema,
  );
  expect(review(...sources, createTarget('hive'), { fields: [{ from: 'email', skip: true }] }).lockFix).toBeUndefined();
});
