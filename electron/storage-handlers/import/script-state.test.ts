import { expect, test } from 'vitest';
import { parseHiveColumns, createIndexSource, simulateTransfer } from '#shared/mapping/transfer.fixture.ts';
import { importScript } from './import-script.ts';

const createHandlerTable = (properties = '') =>
  `CREATE EXTERNAL TABLE es (id INT, at TIMESTAMP, person STRUCT<name:STRING,email:STRING>)
  STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler' TBLPROPERTIES ('es.resource' = 'people'${properties});\n`;
const importJobs = (script) => importScript(script, { hive: 'warehouse' }).jobs.map(({ job }) => job);

test.each([
  ['person.email', ['es.mapping.exclude']],
  ['*.email', ['es.mapping.exclude']],
  ['person, a*', undefined],
])('es.mapping.exclude = %s sets unsupported to %j', (pattern, expected) => {
  const [job] = importJobs(
    `${createHandlerTable(`, 'es.mapping.exclude' = '${pattern}'`)}INSERT INTO es SELECT * FROM t;`,
  );
  expect(job.unsupported).toEqual(expected);
});

test('es.read.source.filter blocks the job', () => {
  const [job] = importJobs(
    `${createHandlerTable(", 'es.read.source.filter' = 'id'")}CREATE TABLE t AS SELECT * FROM es;`,
  );
  expect(job.unsupported).toEqual(['es.read.source.filter']);
});

test.each([
  ["TRUNCATE TABLE t PARTITION (dt = 'a')", 'TRUNCATE'],
  ["DELETE FROM t WHERE dt = 'a'", 'DELETE'],
  ["ALTER TABLE t DROP IF EXISTS PARTITION (dt = 'a')", 'DROP PARTITION'],
])('%s blocks the next append to the whole table', (statement, expected) => {
  const jobs = importJobs(`${statement};\nINSERT INTO other SELECT 1;\nINSERT INTO t SELECT 1;`);
  expect(jobs.map(({ unsupported }) => unsupported)).toEqual([undefined, [expected]]);
});

test('a RENAME blocks each later job that uses one of its names', () => {
  const jobs = importJobs(`INSERT OVERWRITE TABLE t SELECT 1;\nALTER TABLE t RENAME TO backup;
INSERT OVERWRITE TABLE t SELECT 1;\nINSERT INTO a SELECT * FROM backup;\nINSERT INTO b SELECT 1;`);
  expect(jobs.map(({ unsupported }) => unsupported)).toEqual([undefined, ['RENAME TO'], ['RENAME TO'], undefined]);
});

test.each([
  ['INSERT INTO t SELECT 1', true],
  ['CREATE TABLE IF NOT EXISTS t (a INT); INSERT INTO t SELECT 1', true],
  ['CREATE TABLE t (a INT); INSERT INTO t SELECT 1', undefined],
  ['INSERT INTO t (a) SELECT 1', undefined],
  ['CREATE TABLE t AS SELECT 1', undefined],
])('%s sets byPosition to %s', (script, expected) => {
  expect(importJobs(script)[0].to.byPosition).toBe(expected);
});

test('byPosition follows the select list, skips a static partition, and blocks a column count mismatch', () => {
  const [job] = importJobs(`${createHandlerTable()}INSERT INTO t PARTITION (dt = 'd') SELECT 'x', id FROM es;`);
  const source = createIndexSource({ id: { type: 'integer' } }, ['{"id":7}']);
  const transferInto = (columns) =>
    simulateTransfer(source, 'hive', { ...job, target: { fields: parseHiveColumns(columns) } });
  expect(transferInto({ id: 'STRING', total: 'BIGINT', dt: 'STRING' })).toMatchObject({
    rows: [{ id: 'x', total: '7', dt: 'd' }],
    blocked: [],
  });
  expect(transferInto({ id: 'INT', dt: 'STRING' }).blocked).toContainEqual([undefined, 'script.column-count']);
});

test('a SET between two statements applies to the second', () => {
  const jobs = importJobs(`${createHandlerTable()}SET es.query=?q=id:1;\nCREATE TABLE a AS SELECT id FROM es;
SET es.query=?q=id:2;\nCREATE TABLE b AS SELECT id FROM es;`);
  expect(jobs.map(({ from }) => from.query)).toEqual(['id:1', 'id:2']);
});

test('a SET in a block comment assigns no variable', () => {
  const [job] = importJobs('SET hivevar:t=dev;\n/*\nSET hivevar:t=prod;\n*/\nINSERT OVERWRITE TABLE ${t} SELECT 1;');
  expect(job.to.table).toBe('dev');
});

test('a query after an INSERT into a handler table reads a new copy', () => {
  const jobs = importJobs(`${createHandlerTable()}CREATE TABLE a AS SELECT count(*) FROM es;
INSERT INTO es SELECT * FROM t;\nCREATE TABLE b AS SELECT count(*) FROM es;`);
  expect(jobs.map(({ to }) => to.table ?? to.index)).toEqual([
    'es_forager_copy',
    'a',
    'people',
    'es_forager_copy',
    'b',
  ]);
});

test('a CAST into a column of another type is retained', () => {
  const jobs = importJobs(
    `${createHandlerTable()}CREATE TABLE t (day STRING);\nINSERT INTO t SELECT CAST(at AS DATE) FROM es;`,
  );
  expect(jobs.at(-1).from.query).toContain('CAST(at AS DATE)');
});
